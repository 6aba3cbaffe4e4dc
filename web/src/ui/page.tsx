import { PanelLeft } from 'lucide-react';
import { createContext, type ReactNode, use, useEffect } from 'react';
import { IconButton } from './button.tsx';
import { Logo } from './logo.tsx';

/** Shows the sidebar. Undefined while it is in view. */
export const ShowSidebar = createContext<(() => void) | undefined>(undefined);

/** Stands beside the button that shows the sidebar, for what must be seen while that is hidden. */
export const HeaderExtra = createContext<ReactNode>(null);

function useTitle(title: string): void {
  useEffect(() => {
    document.title = title.includes('Quiver') ? title : `${title} · Quiver`;
  }, [title]);
}

/** The bar at the top of every page in the shell. It also names the browser's tab. `children` are its actions. */
export function PageHeader({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  const showSidebar = use(ShowSidebar);
  useTitle(title);
  return (
    <header className="flex h-13 shrink-0 items-center gap-1 px-2 md:px-3">
      {showSidebar && <IconButton icon={PanelLeft} label="Show sidebar" onClick={showSidebar} />}
      {showSidebar && use(HeaderExtra)}
      <h1 className="min-w-0 flex-1 truncate px-2 font-medium">{title}</h1>
      {children}
    </header>
  );
}

/** A page in the shell: its header, and a column that scrolls. */
export function Page({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <>
      <PageHeader title={title}>{actions}</PageHeader>
      <div className="relative min-h-0 flex-1 overflow-y-auto">
        <div className="mx-auto flex min-h-full max-w-3xl flex-col gap-6 px-4 pt-2 pb-12 md:px-6">{children}</div>
      </div>
    </>
  );
}

interface SoloPageProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}

/** A page outside the shell, such as sign-in. */
export function SoloPage({ title, description, wide, children }: SoloPageProps): ReactNode {
  useTitle(title);
  return (
    <main
      className={`mx-auto flex min-h-dvh flex-col justify-center gap-6 px-5 pt-10 pb-[12dvh] ${wide ? 'max-w-xl' : 'max-w-sm'}`}
    >
      <div>
        <Logo className="mb-5 size-11" />
        <h1 className="font-semibold text-2xl tracking-tight">{title}</h1>
        {description && <p className="mt-1.5 text-muted">{description}</p>}
      </div>
      {children}
    </main>
  );
}

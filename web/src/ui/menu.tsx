import { Check, type LucideIcon } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react';

const GAP = 6;
const MARGIN = 8;

/** Puts the menu below its button, or above where there is more room, and keeps it on the screen. */
function place(menu: HTMLElement, button: HTMLElement, align: 'start' | 'end'): void {
  const { top, bottom, left, right } = button.getBoundingClientRect();
  const [above, below] = [top - GAP - MARGIN, innerHeight - bottom - GAP - MARGIN];
  const up = menu.scrollHeight > below && above > below;
  const wanted = align === 'start' ? left : right - menu.offsetWidth;
  Object.assign(menu.style, {
    left: `${Math.max(MARGIN, Math.min(wanted, innerWidth - menu.offsetWidth - MARGIN))}px`,
    top: up ? 'auto' : `${bottom + GAP}px`,
    bottom: up ? `${innerHeight - top + GAP}px` : 'auto',
    maxHeight: `${Math.min(480, up ? above : below)}px`,
  });
}

const itemsOf = (menu: HTMLElement): HTMLElement[] => [...menu.querySelectorAll<HTMLElement>('[role^=menuitem]')];

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const items = itemsOf(event.currentTarget);
  const at = items.findIndex((item) => item.matches(':focus'));
  const steps: Record<string, number> = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 };
  const step = steps[event.key];
  const startsWithKey = (item: HTMLElement): boolean =>
    event.key.length === 1 && item.textContent.toLowerCase().startsWith(event.key.toLowerCase());
  const next = step === undefined ? [...items.slice(at + 1), ...items].find(startsWithKey) : items.at(step);
  if (next) event.preventDefault();
  next?.focus();
  if (event.key === 'Tab') event.currentTarget.hidePopover();
}

interface MenuProps {
  /** The button's accessible name. */
  label: string;
  /** What the button shows. */
  trigger: ReactNode;
  className: string;
  align?: 'start' | 'end';
  children: ReactNode;
}

/** A button and its menu. The browser closes it on Escape or a click elsewhere, and gives the focus back. */
export function Menu({ label, trigger, className, align = 'start', children }: MenuProps): ReactNode {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => {
    if (!open || !menu.current || !button.current) return;
    place(menu.current, button.current, align);
    const items = itemsOf(menu.current);
    const chosen = items[0]?.role === 'menuitemradio' ? items.find((item) => item.ariaChecked === 'true') : undefined;
    (chosen ?? items[0])?.focus();
  }, [open, align]);
  return (
    <>
      <button
        ref={button}
        type="button"
        popoverTarget={id}
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={open}
        className={className}
      >
        {trigger}
      </button>
      <div
        ref={menu}
        id={id}
        popover="auto"
        role="menu"
        aria-label={label}
        onToggle={(event) => setOpen(event.newState === 'open')}
        onKeyDown={moveFocus}
        className={`inset-auto w-max min-w-48 max-w-[min(22rem,100vw-1rem)] overflow-y-auto rounded-xl border bg-card p-1 text-ink shadow-float ${open ? '' : 'opacity-0'}`}
      >
        {open && children}
      </div>
    </>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  hint?: string;
  /** Makes it one of a set of choices. */
  checked?: boolean;
  danger?: boolean;
  onSelect(): void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, hint, checked, danger, onSelect, children }: MenuItemProps): ReactNode {
  return (
    <button
      type="button"
      {...(checked === undefined ? { role: 'menuitem' } : { role: 'menuitemradio', 'aria-checked': checked })}
      tabIndex={-1}
      onClick={(event) => {
        event.currentTarget.closest<HTMLElement>('[popover]')?.hidePopover();
        onSelect();
      }}
      className={`flex w-full items-start gap-2.5 rounded-lg px-2.5 py-1.5 pointer-coarse:py-2.5 text-left text-sm -outline-offset-2 hover:bg-hover focus-visible:bg-hover ${danger ? 'text-danger' : ''}`}
    >
      {Icon && <Icon className={`mt-0.5 ${danger ? '' : 'text-muted'}`} />}
      <span className="wrap-anywhere min-w-0 flex-1">
        {children}
        {hint && <span className="block text-muted text-xs">{hint}</span>}
      </span>
      {checked !== undefined && <Check className={`mt-0.5 text-accent ${checked ? '' : 'invisible'}`} />}
    </button>
  );
}

export function MenuSeparator(): ReactNode {
  return <hr className="-mx-1 my-1" />;
}

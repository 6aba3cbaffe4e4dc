import { useNavigate } from '@tanstack/react-router';
import { ChevronsUpDown, LogOut, Monitor, Moon, Settings, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { signOut, useMe } from '../api/account.ts';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { useStore } from '../ui/store.ts';
import { toastError } from '../ui/toast.tsx';
import { theme } from './theme.ts';

const THEMES = [
  { value: 'light', label: 'Light', icon: Sun },
  { value: 'dark', label: 'Dark', icon: Moon },
  { value: 'system', label: 'System', icon: Monitor },
] as const;

export function UserMenu(): ReactNode {
  const me = useMe();
  const navigate = useNavigate();
  const chosen = useStore(theme);
  return (
    <Menu
      label={`Account: ${me.name}`}
      className="flex h-11 w-full items-center gap-2.5 rounded-lg px-2 text-sm hover:bg-hover"
      trigger={
        <>
          <span
            data-initial={[...me.name][0]}
            className="grid size-7 shrink-0 place-items-center rounded-full bg-accent-tint font-semibold text-accent text-xs uppercase before:content-[attr(data-initial)]"
          />
          <span className="flex-1 truncate text-left font-medium">{me.name}</span>
          <ChevronsUpDown className="text-muted" />
        </>
      }
    >
      <MenuItem icon={Settings} onSelect={() => navigate({ to: '/settings/$section', params: { section: 'account' } })}>
        Settings
      </MenuItem>
      <MenuSeparator />
      {THEMES.map(({ value, label, icon }) => (
        <MenuItem key={value} icon={icon} checked={chosen === value} onSelect={() => theme.set(value)}>
          {label}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem icon={LogOut} onSelect={() => signOut().catch(toastError)}>
        Sign out
      </MenuItem>
    </Menu>
  );
}

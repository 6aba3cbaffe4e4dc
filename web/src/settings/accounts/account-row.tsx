import { useMutation } from '@tanstack/react-query';
import { Ellipsis, KeyRound, Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { servicesOf } from '../../../../src/tools/accounts/presets.ts';
import { removalNotice } from '../../../../src/tools/accounts/removal-notice.ts';
import { api } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button, iconButtonClass } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/menu.tsx';
import { toast, toastError } from '../../ui/toast.tsx';
import { Checks } from './checks.tsx';
import { EditDialog, SignInDialog } from './dialogs.tsx';
import { type Account, refreshAccounts } from './queries.ts';

async function remove(account: Account): Promise<void> {
  const description = removalNotice(account);
  if (!(await confirm({ title: `Remove ${account.name}?`, description, action: 'Remove', danger: true }))) return;
  await api('DELETE /api/accounts/{id}', { params: { id: account.id } }).finally(refreshAccounts);
  toast('Account removed');
}

export function AccountRow({ account }: { account: Account }): ReactNode {
  const { id, name, address, oauthProvider, problem, imap, caldavUrl, carddavUrl } = account;
  const [open, setOpen] = useState<'edit' | 'sign-in'>();
  const test = useMutation({
    mutationFn: () => api('POST /api/accounts/{id}/test', { params: { id } }).finally(refreshAccounts),
    onError: toastError,
  });
  const close = (): void => {
    setOpen(undefined);
    test.reset();
  };
  const host = imap?.host ?? new URL(caldavUrl ?? carddavUrl ?? location.href).host;
  const facts = [name !== address && address, host, oauthProvider && `signs in with ${oauthProvider}`];
  return (
    <li className="flex flex-col gap-2.5 px-4 py-3">
      <div className="flex items-center gap-1">
        <div className="wrap-anywhere min-w-0 flex-1 pr-2">
          <div className="flex flex-wrap items-center gap-x-1.5 gap-y-1 font-medium text-sm">
            <span className="mr-0.5">{name}</span>
            {servicesOf(account).map((service) => (
              <Badge key={service}>
                <span className="capitalize">{service}</span>
              </Badge>
            ))}
            {problem && <Badge tone="danger">Signed out</Badge>}
          </div>
          <p className="mt-0.5 text-[0.8125rem] text-muted">{facts.filter(Boolean).join(' · ')}</p>
        </div>
        {problem ? (
          <Button size="sm" variant="primary" onClick={() => setOpen('sign-in')}>
            Sign in again
          </Button>
        ) : (
          <Button size="sm" aria-label={`Test ${name}`} busy={test.isPending} onClick={() => test.mutate()}>
            Test
          </Button>
        )}
        <Menu label={`Manage ${name}`} trigger={<Ellipsis />} className={iconButtonClass({ size: 'sm' })} align="end">
          <MenuItem icon={Pencil} onSelect={() => setOpen('edit')}>
            Edit
          </MenuItem>
          <MenuItem icon={KeyRound} onSelect={() => setOpen('sign-in')}>
            {oauthProvider ? 'Sign in again' : 'Change password'}
          </MenuItem>
          <MenuSeparator />
          <MenuItem icon={Trash2} danger onSelect={() => remove(account).catch(toastError)}>
            Remove
          </MenuItem>
        </Menu>
      </div>
      {!problem && <Checks checks={test.data} />}
      {open === 'edit' && <EditDialog account={account} onClose={close} />}
      {open === 'sign-in' && <SignInDialog account={account} onClose={close} />}
    </li>
  );
}

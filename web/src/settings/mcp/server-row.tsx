import { useMutation } from '@tanstack/react-query';
import { Ellipsis, KeyRound, LogOut, RotateCw, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/client.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';
import { Button, iconButtonClass } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/menu.tsx';
import { Switch } from '../../ui/switch.tsx';
import { toast, toastError } from '../../ui/toast.tsx';
import { Details } from './details.tsx';
import { refreshServers, type ShownServer } from './queries.ts';

const STATES: Record<ShownServer['state'], [string, Tone]> = {
  disabled: ['Off', 'neutral'],
  idle: ['Not connected', 'neutral'],
  connecting: ['Connecting…', 'neutral'],
  connected: ['Connected', 'accent'],
  failed: ['Failed', 'danger'],
  sign_in: ['Signed out', 'warn'],
};

async function remove(name: string): Promise<void> {
  const description = 'Its settings, its keys and your sign-in are forgotten, and its tools stop working.';
  if (!(await confirm({ title: `Remove ${name}?`, description, action: 'Remove', danger: true }))) return;
  await api('DELETE /api/mcp-servers/{name}', { params: { name } }).finally(refreshServers);
  toast('Server removed');
}

export function ServerRow({ server }: { server: ShownServer }): ReactNode {
  const { name, target, enabled, trust, problem, notes, signedIn } = server;
  const params = { name };
  const act = useMutation({
    mutationFn: (work: () => Promise<unknown>) => work().finally(refreshServers),
    onError: toastError,
  });
  const restart = useMutation({
    mutationFn: () => api('POST /api/mcp-servers/{name}/restart', { params }).finally(refreshServers),
    onError: toastError,
  });
  const change = (body: Partial<Pick<ShownServer, 'enabled' | 'trust'>>): void =>
    act.mutate(() => api('PATCH /api/mcp-servers/{name}', { params, body }));
  const signIn = (): void =>
    act.mutate(async () => location.assign((await api('POST /api/mcp-servers/{name}/login', { params })).url));
  const state = restart.isPending ? 'connecting' : server.state;
  const wantsSignIn = state === 'sign_in' && signedIn !== undefined;
  const [label, tone] = STATES[state === 'sign_in' && !wantsSignIn ? 'failed' : state];
  return (
    <li aria-label={name} className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-2">
        <div className="wrap-anywhere flex min-w-0 flex-1 flex-wrap items-center gap-x-1.5 gap-y-1 font-medium text-sm">
          <span className="mr-0.5">{name}</span>
          <Badge tone={tone}>{label}</Badge>
          {trust !== 'none' && <Badge tone="warn">{trust === 'all' ? 'Never asks' : 'Reads unasked'}</Badge>}
        </div>
        {wantsSignIn && (
          <Button size="sm" variant="primary" busy={act.isPending} onClick={signIn}>
            Sign in
          </Button>
        )}
        <Switch label={`Use ${name}`} checked={enabled} onChange={(on) => change({ enabled: on })} />
        <Menu label={`Manage ${name}`} trigger={<Ellipsis />} className={iconButtonClass({ size: 'sm' })} align="end">
          {enabled && (
            <MenuItem icon={RotateCw} onSelect={() => restart.mutate()}>
              {state === 'idle' ? 'Connect' : 'Restart'}
            </MenuItem>
          )}
          {signedIn === false && (
            <MenuItem icon={KeyRound} onSelect={signIn}>
              Sign in
            </MenuItem>
          )}
          {signedIn && (
            <MenuItem
              icon={LogOut}
              onSelect={() => act.mutate(() => api('DELETE /api/mcp-servers/{name}/login', { params }))}
            >
              Sign out
            </MenuItem>
          )}
          {enabled && <MenuSeparator />}
          <MenuItem icon={Trash2} danger onSelect={() => remove(name).catch(toastError)}>
            Remove
          </MenuItem>
        </Menu>
      </div>
      <div className="wrap-anywhere -mt-1.5 flex flex-col gap-1 text-[0.8125rem] text-muted">
        {target && <p className="font-mono text-xs leading-5">{target}</p>}
        {problem && !wantsSignIn && <p className="text-danger first-letter:uppercase">{problem}</p>}
        {notes.map((note) => (
          <p key={note} className="text-warn first-letter:uppercase">
            {note}.
          </p>
        ))}
      </div>
      {target && <Details server={server} onTrust={(chosen) => change({ trust: chosen })} />}
    </li>
  );
}

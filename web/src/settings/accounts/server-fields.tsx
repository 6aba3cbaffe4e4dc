import type { ReactNode } from 'react';
import type { Server } from '../../../../src/tools/accounts/account.ts';
import { PORTS, type Service } from '../../../../src/tools/accounts/presets.ts';
import { Field, Input, Select } from '../../ui/field.tsx';
import { VERBATIM } from '../../ui/form.tsx';
import type { Draft } from './draft.ts';

const SECURITIES: { value: Server['security']; label: string }[] = [
  { value: 'tls', label: 'TLS' },
  { value: 'starttls', label: 'STARTTLS' },
  { value: 'none', label: 'None' },
];

interface Props {
  draft: Draft;
  change(part: Partial<Draft>): void;
}

function MailServer({ protocol, draft, change }: Props & { protocol: 'imap' | 'smtp' }): ReactNode {
  const [server, name, ports] = [draft[protocol], protocol.toUpperCase(), PORTS[protocol]];
  const set = (part: Partial<Server>): void => change({ [protocol]: { ...server, ...part } });
  const secure = (chosen: string): void => {
    const security = SECURITIES.find(({ value }) => value === chosen)?.value ?? 'tls';
    set({ security, port: server.port === ports[server.security] ? ports[security] : server.port });
  };
  return (
    <div className="grid grid-cols-2 gap-x-2 gap-y-3 sm:grid-cols-[1fr_5rem_7.75rem]">
      <Field label={`${name} server`} className="max-sm:col-span-2">
        <Input
          {...VERBATIM}
          required
          placeholder={`${protocol}.example.org`}
          value={server.host}
          onChange={(event) => set({ host: event.target.value })}
        />
      </Field>
      <Field label="Port">
        <Input
          aria-label={`${name} port`}
          required
          inputMode="numeric"
          maxLength={5}
          value={server.port || ''}
          onChange={(event) => set({ port: Number(event.target.value.replace(/\D/g, '')) })}
        />
      </Field>
      <Field label="Security">
        <Select
          aria-label={`${name} security`}
          value={server.security}
          onChange={(event) => secure(event.target.value)}
        >
          {SECURITIES.map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
    </div>
  );
}

/** For a provider without a preset. */
export function ServerFields({ services, ...props }: Props & { services: Service[] }): ReactNode {
  const { draft, change } = props;
  const address = (key: 'caldavUrl' | 'carddavUrl', label: string): ReactNode => (
    <Field label={label}>
      <Input
        {...VERBATIM}
        type="url"
        required
        placeholder="https://dav.example.org/"
        value={draft[key]}
        onChange={(event) => change({ [key]: event.target.value })}
      />
    </Field>
  );
  return (
    <>
      {services.includes('mail') && <MailServer protocol="imap" {...props} />}
      {services.includes('mail') && <MailServer protocol="smtp" {...props} />}
      {services.includes('calendar') && address('caldavUrl', 'CalDAV address')}
      {services.includes('contacts') && address('carddavUrl', 'CardDAV address')}
    </>
  );
}

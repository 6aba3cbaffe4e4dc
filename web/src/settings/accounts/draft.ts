import type { Server } from '../../../../src/tools/accounts/account.ts';
import type { NewAccount } from '../../../../src/tools/accounts/input.ts';
import {
  narrowed,
  offeredBy,
  PRESETS,
  type Preset,
  presetFor,
  SERVICES,
  type Service,
} from '../../../../src/tools/accounts/presets.ts';

/** What has been typed into the form, without the secrets. What is undefined follows from the address. */
export interface Draft {
  address: string;
  name: string;
  displayName: string;
  login: string;
  provider?: string;
  services?: Service[];
  wantsOAuth: boolean;
  clientId: string;
  imap: Server;
  smtp: Server;
  caldavUrl: string;
  carddavUrl: string;
}

export const EMPTY: Draft = {
  ...{ address: '', name: '', displayName: '', login: '', wantsOAuth: false, clientId: '' },
  imap: { host: '', port: 993, security: 'tls' },
  smtp: { host: '', port: 465, security: 'tls' },
  ...{ caldavUrl: '', carddavUrl: '' },
};

export interface Plan {
  preset: Preset | undefined;
  oauth: Preset['oauth'];
  offered: readonly Service[];
  services: Service[];
}

export function planOf({ address, provider, wantsOAuth, services: chosen }: Draft): Plan {
  const preset = provider === undefined ? presetFor(address) : PRESETS.find(({ id }) => id === provider);
  const oauth = wantsOAuth || !preset?.passwordHint ? preset?.oauth : undefined;
  const offered = preset ? offeredBy(preset, oauth !== undefined) : SERVICES;
  const wanted = offered.length === 1 ? offered : (chosen ?? (preset ? offered : ['mail']));
  return { preset, oauth, offered, services: offered.filter((service) => wanted.includes(service)) };
}

export function requestOf(draft: Draft): NewAccount {
  const { preset, services } = planOf(draft);
  const { address, displayName, name, login } = draft;
  const servers = preset
    ? { provider: preset.id, only: services }
    : { ...narrowed(draft, services), login: login.trim() || undefined };
  return { address, displayName, name: name.trim() || undefined, ...servers };
}

const KEY = 'account-draft';

/** For the way to a provider and back, should the sign-in fail. */
export const keepDraft = (draft: Draft): void => sessionStorage.setItem(KEY, JSON.stringify(draft));

export function takeDraft(): Draft | undefined {
  const kept = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  return kept ? { ...EMPTY, ...JSON.parse(kept) } : undefined;
}

/** The ways to a model that another server runs. */
import { useMutation } from '@tanstack/react-query';
import { Cloud, Plug, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../../../../src/core/text.ts';
import { Badge } from '../../ui/badge.tsx';
import { toastError } from '../../ui/toast.tsx';
import { audienceOf } from './audience.ts';
import { Option } from './option.tsx';
import { type Connected, connect, type Sources } from './queries.ts';

interface ServerOptionProps {
  server: Sources['servers'][number];
  /** The option stays busy until this is done. */
  onConnected(endpoint: Connected): unknown;
}

export function ServerOption({ server: { name, baseUrl, models }, onConnected }: ServerOptionProps): ReactNode {
  const use = useMutation({ mutationFn: () => connect({ baseUrl }).then(onConnected), onError: toastError });
  return (
    <Option
      icon={Server}
      title={name}
      badge={<Badge tone="accent">Running</Badge>}
      busy={use.isPending}
      onSelect={() => use.mutate()}
    >
      Serves {models.length === 1 ? models[0] : plural(models.length, 'model')}. {audienceOf(baseUrl)}
    </Option>
  );
}

export const FORM_TITLES = { hosted: 'A hosted service', custom: 'Another endpoint' };
export type FormKind = keyof typeof FORM_TITLES;

export function FormOptions({
  hosted,
  onSelect,
}: {
  hosted: Sources['hosted'];
  onSelect(kind: FormKind): void;
}): ReactNode {
  const examples = hosted.slice(0, 3).map(({ name }) => name);
  return (
    <>
      <Option icon={Cloud} title={FORM_TITLES.hosted} onSelect={() => onSelect('hosted')}>
        {examples.join(', ')} and more, with your API key. That service sees your requests.
      </Option>
      <Option icon={Plug} title={FORM_TITLES.custom} onSelect={() => onSelect('custom')}>
        Any server, by address. Whoever runs it sees your requests.
      </Option>
    </>
  );
}

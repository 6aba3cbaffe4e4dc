import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { count } from '../../../src/core/text.ts';
import { Select } from '../ui/field.tsx';
import { FilterInput } from '../ui/filter-input.tsx';
import { type Filter, foldersQuery, type MailAccount, type MailFolder } from './queries.ts';

const MAX_QUERY_CHARS = 1000;

/** What can be asked of several accounts at once, whatever each calls it. */
const ROLES: MailFolder[] = ['Sent', 'Archive', 'Junk', 'Trash'].map((name) => ({ name, path: name.toLowerCase() }));

const withUnread = (name: string, unread?: number): string => (unread ? `${name} (${count(unread)})` : name);

interface PickerProps {
  accounts: MailAccount[];
  filter: Filter;
  onChange(filter: Filter): void;
}

export function Picker({ accounts, filter, onChange }: PickerProps): ReactNode {
  const account = filter.account ?? (accounts.length === 1 ? accounts[0]?.id : undefined);
  const folders = useQuery(foldersQuery(account)).data ?? ROLES;
  const inbox = folders.find(({ role }) => role === 'inbox');
  return (
    <search className="flex flex-col gap-2">
      <div className="flex gap-2 *:min-w-0">
        {accounts.length > 1 && (
          <Select
            aria-label="Account"
            className="flex-1"
            value={filter.account ?? ''}
            onChange={({ target }) => onChange({ ...filter, account: target.value || undefined, folder: undefined })}
          >
            <option value="">All accounts</option>
            {accounts.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        )}
        <Select
          aria-label="Folder"
          className="flex-1"
          value={filter.folder ?? ''}
          onChange={({ target }) => onChange({ ...filter, folder: target.value || undefined })}
        >
          <option value="">{filter.words.trim() ? 'All folders' : withUnread('Inbox', inbox?.unread)}</option>
          {(filter.words.trim() || filter.folder === 'inbox') && <option value="inbox">Inbox</option>}
          {folders
            .filter((folder) => folder !== inbox)
            .map(({ path, name, role, unread }) => (
              <option key={path} value={path}>
                {withUnread(role || !account ? name : path, unread)}
              </option>
            ))}
        </Select>
        <button
          type="button"
          aria-pressed={filter.unread === true}
          onClick={() => onChange({ ...filter, unread: !filter.unread })}
          className="shrink-0 rounded-lg border bg-card px-3 font-medium text-[0.8125rem] hover:bg-hover aria-pressed:border-accent aria-pressed:bg-accent-tint aria-pressed:text-accent"
        >
          Unread
        </button>
      </div>
      <FilterInput
        label="Search mail"
        maxLength={MAX_QUERY_CHARS}
        value={filter.words}
        onChange={({ target }) => onChange({ ...filter, words: target.value })}
      />
    </search>
  );
}

import { useMutation, useQuery } from '@tanstack/react-query';
import { Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Contact } from '../../../src/surfaces/http/api/contacts.ts';
import { api } from '../api/client.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { toastError } from '../ui/toast.tsx';
import { Avatar } from './avatar.tsx';
import { LIST_NAMES, LISTS } from './draft.ts';
import { booksQuery } from './queries.ts';

function birthdayInWords(birthday: string): string {
  const date = new Date(birthday.replace(/^--/, '2000-'));
  if (!/^(\d{4}|-)-\d\d-\d\d$/.test(birthday) || Number.isNaN(date.getTime())) return birthday;
  const year = birthday.startsWith('--') ? undefined : 'numeric';
  return date.toLocaleDateString(undefined, { year, month: 'long', day: 'numeric', timeZone: 'UTC' });
}

function hrefOf(list: (typeof LISTS)[number], value: string): string | undefined {
  if (list === 'emails') return `mailto:${encodeURIComponent(value).replace('%40', '@')}`;
  if (list === 'phones') return `tel:${value.replace(/ ext\. /, ',').replace(/[^\d+,]/g, '')}`;
  return list === 'urls' && /^https?:\/\//i.test(value) ? value : undefined;
}

interface ViewProps {
  contact: Contact;
  onEdit(): void;
  onDeleted(): Promise<void>;
}

export function ContactView({ contact, onEdit, onDeleted }: ViewProps): ReactNode {
  const { id, nickname, organization, title, emails, phones } = contact;
  const name = contact.name || nickname || organization || emails[0]?.value || phones[0]?.value || 'No name';
  const book = useQuery(booksQuery).data?.find((it) => it.id === contact.book);
  const remove = useMutation({
    mutationFn: () => api('DELETE /api/contacts/{id}', { params: { id } }),
    onSuccess: onDeleted,
    onError: toastError,
  });
  async function ask(): Promise<void> {
    const description = `${name} will be deleted for good${book?.synced ? ', on the server too' : ''}.`;
    if (await confirm({ title: 'Delete this contact?', description, action: 'Delete', danger: true })) remove.mutate();
  }
  const facts: { term: string; value: string; label?: string; href?: string }[] = [
    ...LISTS.flatMap((list) =>
      contact[list].map((it) => ({ ...it, term: LIST_NAMES[list], href: hrefOf(list, it.value) })),
    ),
    { term: 'Nickname', value: nickname },
    { term: 'Birthday', value: birthdayInWords(contact.birthday) },
    { term: 'Note', value: contact.note },
  ].filter(({ value }) => value);

  return (
    <>
      <div className="flex flex-wrap items-center gap-4">
        <Avatar name={name} photo={contact.photo} large />
        <div className="wrap-anywhere min-w-48 flex-1">
          <h2 className="font-semibold text-xl tracking-tight">{name}</h2>
          <p className="text-muted text-sm">{[title, organization].filter(Boolean).join(' · ')}</p>
        </div>
        {book?.readOnly ? (
          <Badge>Read-only</Badge>
        ) : (
          <div className="flex items-center gap-1">
            <Button size="sm" icon={Pencil} onClick={onEdit}>
              Edit
            </Button>
            <IconButton icon={Trash2} label="Delete contact" disabled={remove.isPending} onClick={ask} />
          </div>
        )}
      </div>
      {facts.length > 0 && (
        <dl className="divide-y rounded-xl border bg-card text-sm">
          {facts.map(({ term, label, value, href }, index) => (
            <div key={index} className="gap-4 py-2 pr-2 pl-3.5 sm:flex">
              <dt className="wrap-anywhere shrink-0 text-muted max-sm:text-[0.8125rem] sm:w-44 sm:py-1">
                {label ? `${term} · ${label}` : term}
              </dt>
              <dd className="flex min-w-0 flex-1 items-start justify-between gap-2">
                <span dir="auto" className="wrap-anywhere min-w-0 whitespace-pre-wrap py-1">
                  {href ? (
                    <a
                      href={href}
                      rel="noreferrer"
                      target={term === 'Website' ? '_blank' : undefined}
                      className="text-accent hover:underline"
                    >
                      {value}
                    </a>
                  ) : (
                    value
                  )}
                </span>
                {label !== undefined && <CopyButton text={value} label={`Copy ${term.toLowerCase()}`} />}
              </dd>
            </div>
          ))}
        </dl>
      )}
      {book && (
        <p className="-mt-3 pl-1 text-[0.8125rem] text-muted">
          In the address book “{book.name}”, which is {book.synced ? 'synced' : 'not synced'}.
        </p>
      )}
    </>
  );
}

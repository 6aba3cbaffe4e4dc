import type { Address, Email } from 'postal-mime';
import type { Reach } from '../../accounts/access.ts';
import { mailAccountsOf } from '../imap/accounts.ts';
import type { Message } from '../imap/message.ts';
import { subjectOf } from './draft.ts';
import type { Letter } from './letter.ts';
import { addressIn, distinct, type Person, personOf } from './recipients.ts';

/** The first and the latest of a longer chain are kept. */
const MAX_REFERENCES = 30;

export function peopleIn(addresses: Address | Address[] | undefined): Person[] {
  return [addresses ?? []]
    .flat()
    .flatMap((it) => it.group ?? it)
    .flatMap(({ name, address }) => {
      const sound = addressIn(address ?? '');
      return sound ? personOf(name, sound) : [];
    });
}

/** The ids in a header, each in the brackets that some senders leave out. */
export function idsIn(header: string | undefined): string[] {
  const ids = header?.match(/<[!-;=?-~]{1,900}>/g) ?? [];
  const bare = header?.trim() ?? '';
  return ids.length === 0 && /^[!-;=?-~]{1,900}$/.test(bare) ? [`<${bare}>`] : [...ids];
}

export function referencesOf({ references, inReplyTo, messageId }: Email): string[] {
  const earlier = references ? idsIn(references) : idsIn(inReplyTo).slice(0, 1);
  const chain = [...new Set([...earlier, ...idsIn(messageId).slice(0, 1)])];
  return chain.filter((_, index) => index === 0 || index > chain.length - MAX_REFERENCES);
}

/** The answer to a message, still without text. It may have no recipient, as where users wrote to themselves. */
export async function replyTo(
  { account, handle, email }: Message,
  { all }: { all: boolean },
  reach: Reach,
): Promise<Letter> {
  const own = (await mailAccountsOf(reach)).flatMap(({ state }) => [
    { address: addressIn(state.address) ?? state.address },
    { address: state.login },
  ]);
  const others = (addresses: Address | Address[] | undefined): Person[] => distinct(peopleIn(addresses), own);
  const isOwn = peopleIn(email.from).length > 0 && others(email.from).length === 0;
  const asked = others(email.replyTo);
  // An answer to one's own mail goes to those who got it.
  const to = asked.length > 0 ? asked : others(isOwn ? email.to : email.from);
  const cc = all ? distinct([...others(email.to), ...others(email.cc)], to) : [];
  const subject = subjectOf(email.subject ?? '');
  return {
    ...{ account, to, cc, bcc: [], body: '', attachments: [] },
    subject: /^re:/i.test(subject) ? subject : subjectOf(`Re: ${subject}`),
    thread: { uid: handle, inReplyTo: idsIn(email.messageId)[0], references: referencesOf(email) },
  };
}

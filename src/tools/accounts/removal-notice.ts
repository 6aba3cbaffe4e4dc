/** What becomes of an account's things, for the page and the terminal to say before it is removed. */
export function removalNotice({ caldavUrl, carddavUrl }: { caldavUrl?: string; carddavUrl?: string }): string {
  const synced = [caldavUrl && 'calendars', carddavUrl && 'address books'].filter(Boolean).join(' and ');
  const copies = synced && ` Its ${synced} stay in Quiver as copies that no longer sync, until you delete them.`;
  return `Quiver forgets its sign-in. Nothing is deleted on its servers.${copies}`;
}

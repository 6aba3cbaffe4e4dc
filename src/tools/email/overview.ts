import { QuiverError } from '../../core/errors.ts';
import { count, oneLine, plural } from '../../core/text.ts';
import type { ToolContext, ToolResult } from '../../core/tool.ts';
import type { MailAccount } from './imap/accounts.ts';
import { type Folder, foldersOf } from './imap/folders.ts';
import { withImap } from './imap/pool.ts';

const folderLine = ({ path, role, messages = 0, unread = 0 }: Folder): string =>
  `  - ${oneLine(path, 200)}${role ? ` (${role})` : ''}: ${plural(messages, 'message')}, ${count(unread)} unread`;

async function folderLines(account: MailAccount, context: ToolContext): Promise<string[]> {
  try {
    return (await withImap(account, context, (link) => foldersOf(link, { counts: true }))).map(folderLine);
  } catch (error) {
    if (!(error instanceof QuiverError)) throw error;
    return [`  ${error.message}`];
  }
}

export async function describeAccounts(
  accounts: MailAccount[],
  withFolders: boolean,
  context: ToolContext,
): Promise<ToolResult> {
  const lines = accounts.map(async (account, at) => {
    const { name, address, problem } = account.state;
    const line = `${name}: ${address}${at === 0 && accounts.length > 1 ? ' (default)' : ''}${problem ? `. ${problem}` : ''}`;
    return [line, ...(withFolders ? await folderLines(account, context) : [])].join('\n');
  });
  return {
    text: `${plural(accounts.length, 'mail account')}:\n${(await Promise.all(lines)).join('\n')}`,
    marks: withFolders ? ['outside', 'private'] : undefined,
  };
}

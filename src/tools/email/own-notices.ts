import type { SearchObject } from 'imapflow';

/** Marks the mail in which Quiver delivers a notice to its user. */
export const NOTICE_HEADER = 'X-Quiver-Notice';

/** Leaves that mail out, so that a task which reads the inbox does not report on its own reports. */
export const notOwnNotice = (address: string): SearchObject => ({
  not: { from: address, header: { [NOTICE_HEADER]: 'yes' } },
});

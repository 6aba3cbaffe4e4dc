/**
 * Spells out control and direction characters. Without this, text from a model or a file could move a terminal's
 * cursor, write to the clipboard, or make a command in a question look like another.
 */
export function inert(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (char) => `\\u{${char.charCodeAt(0).toString(16)}}`);
}

/** Like `inert`, for text that a person is to vouch for: it also spells out all that a model reads and no screen shows. */
export function revealed(text: string): string {
  return inert(text).replace(
    /[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Co}]/gu,
    (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`,
  );
}

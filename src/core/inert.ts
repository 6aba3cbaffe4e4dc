/**
 * Spells out control and direction characters. Without this, text from a model or a file could move a terminal's
 * cursor, write to the clipboard, or make a command in a question look like another.
 */
export function inert(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (char) => `\\u{${char.charCodeAt(0).toString(16)}}`);
}

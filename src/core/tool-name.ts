/** Names match whatever their letter case and separators: `readFile` is `read_file`. */
export const looseName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** `text` in the letters that every provider takes in a name. */
export const sanitised = (text: string): string => text.replace(/[^\w-]/g, '_');

/** What the names of an MCP server's tools have before `__`. */
export const serverPrefix = (server: string): string => sanitised(server).replace(/^(?![a-zA-Z_])/, '_');

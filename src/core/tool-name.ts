/** Names match whatever their letter case and separators: `readFile` is `read_file`. */
export const looseName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

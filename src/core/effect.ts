/**
 * What a call would do to the world. Policy decides from effects alone, so a tool must declare all of them.
 * Paths are real and absolute, as `Workspace.resolve` gives them; a folder stands for everything below it.
 */
export type Effect =
  | { kind: 'read_file'; path: string }
  | { kind: 'write_file'; path: string }
  | { kind: 'command'; command: string; sandboxed: boolean }
  | { kind: 'ask_user' };

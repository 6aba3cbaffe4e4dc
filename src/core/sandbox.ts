/** A program to start, with its whole environment. */
export interface Launch {
  argv: string[];
  env: Record<string, string | undefined>;
  /** Real paths that it gets as descriptors, from `FIRST_PINNED` on. */
  pinned?: string[];
}

export const FIRST_PINNED = 10;

/** Confines commands to one workspace. */
export interface Sandbox {
  /** Why this machine has no working sandbox, or undefined when it has. */
  problem(): Promise<string | undefined>;
  /** `argv` as it is started inside the sandbox; undefined where there is none. `readOnly` holds real paths. */
  confine(argv: string[], options: { network: boolean; readOnly: string[] }): Promise<Launch | undefined>;
}

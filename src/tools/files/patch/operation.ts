export interface HunkLine {
  mark: ' ' | '-' | '+';
  text: string;
  /** It is the last line of its side of the diff, and has no ending. */
  noNewline?: boolean;
}

export interface Hunk {
  lines: HunkLine[];
  /** The old line number in a unified header. It only chooses among places that match. */
  line?: number;
  /** Lines that come before the hunk, in order, such as the heads of its class and function. */
  anchors: string[];
  atEnd?: boolean;
}

/** What a patch does to one file. Paths are as the patch gives them. */
export interface Operation {
  kind: 'add' | 'update' | 'delete';
  path: string;
  moveTo?: string;
  executable?: boolean;
  hunks: Hunk[];
}

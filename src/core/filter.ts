/** Entries are names, aliases, `family:NAME` or patterns with `*`. `source` is the file, variable or flag. */
export interface FilterList {
  entries: string[];
  source: string;
}

/** The operator's choice of tools. */
export interface ToolFilter {
  /** Absent: every tool. With no entries: none. */
  enabled?: FilterList;
  disabled: FilterList[];
}

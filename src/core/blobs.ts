/** One user's large contents: artifacts and attachments. A blob lives as long as its session. */
export interface BlobStore {
  /** Returns a short id. */
  put(sessionId: string, content: Uint8Array): Promise<string>;
  get(sessionId: string, id: string): Promise<Uint8Array | undefined>;
}

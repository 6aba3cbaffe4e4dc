/** Some models are trained to be told whether a text is the question or one of the possible answers. */
export interface Embeddable {
  text: string;
  role: 'query' | 'passage';
}

/** Turns texts into vectors. It reaches or loads its model on first use. */
export interface Embedder {
  /** As it is configured. */
  name: string;
  /** Vectors can be compared only where this is the same. */
  id: string;
  /** Why the latest request failed, until one succeeds. */
  readonly failure: string | undefined;
  /** One vector for each text, of which only the start may count. Rejects after `waitMs`, though a model goes on loading. */
  embed(texts: Embeddable[], options: { signal?: AbortSignal; waitMs?: number }): Promise<Float32Array[]>;
  close(): Promise<void>;
}

/** What shelves need to search by meaning. */
export interface Embedding {
  embedder: Embedder;
  /** Has items of this kind indexed in the background. Without it, each search indexes for a moment. */
  indexLater?(kind: string): Promise<void>;
}

/** Apache-2.0, trained on more than 50 languages, and quick enough on a CPU to run before every turn. */
export const DEFAULT_EMBEDDER = {
  name: 'paraphrase-multilingual-MiniLM-L12-v2',
  spec: 'hf:mykor/paraphrase-multilingual-MiniLM-L12-v2.gguf/paraphrase-multilingual-MiniLM-L12-118M-v2-Q8_0.gguf',
  bytes: 132e6,
};

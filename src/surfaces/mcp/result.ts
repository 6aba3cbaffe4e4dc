import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import type { CallResult } from '../../agent/call.ts';
import type { Post } from '../../core/event.ts';

export const failure = (text: string): CallToolResult => ({ isError: true, content: [{ type: 'text', text }] });

function told({ label, title, outcome, text, items = [] }: Post): ContentBlock {
  const saved = items.map(({ kind, id }) => `Saved as ${kind} ${id}.`);
  return { type: 'text', text: [`From the background. ${label}: ${title} (${outcome})`, text, ...saved].join('\n') };
}

interface Extras {
  blob(id: string): Promise<Uint8Array | undefined>;
  posts: Post[];
  /** Said after a call that needed an approval which nobody could give. */
  howToAllow: string;
}

export async function resultFor(result: CallResult, { blob, posts, howToAllow }: Extras): Promise<CallToolResult> {
  const { outcome, data, pictures = [] } = result;
  const ok = outcome === 'ok';
  const text = outcome === 'unattended' ? `${result.text} ${howToAllow}` : result.text;
  const images = pictures.map(async (picture): Promise<ContentBlock[]> => {
    const { id, type } = picture.fitted ?? picture;
    const bytes = await blob(id);
    return bytes ? [{ type: 'image', mimeType: type, data: Buffer.from(bytes).toString('base64') }] : [];
  });
  return {
    isError: !ok,
    content: [{ type: 'text', text }, ...(await Promise.all(images)).flat(), ...posts.map(told)],
    // Some clients show their model only this where it is present, so it has the text too.
    ...(data && { structuredContent: { ok, text, data } }),
  };
}

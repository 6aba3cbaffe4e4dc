/** What a server sends back, as a tool's result. */

import { isDeepStrictEqual } from 'node:util';
import type { BlobResourceContents, ContentBlock, TextResourceContents } from '@modelcontextprotocol/client';
import { parseJson } from '../../core/json.ts';
import { imageTypeOf, type Picture, PictureType } from '../../core/picture.ts';
import { byteSize } from '../../core/text.ts';
import type { ToolResult } from '../../core/tool.ts';

const MAX_PICTURES = 8;
const MAX_DATA_CHARS = 64_000;

interface Reply {
  content?: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
}

export function resultOf({ content = [], structuredContent: structured, isError }: Reply): ToolResult {
  const pictures: Picture[] = [];

  function ofBytes(base64: string, claimed = 'binary data'): string {
    const bytes = Buffer.from(base64, 'base64');
    const type = PictureType.safeParse(imageTypeOf(bytes)).data;
    if (!type || pictures.length >= MAX_PICTURES) return `[${claimed}, ${byteSize(bytes.length)}, not shown]`;
    const name = `picture-${pictures.length + 1}.${type.slice('image/'.length)}`;
    pictures.push({ name, type, bytes });
    return `[${name}]`;
  }

  function ofResource(resource: TextResourceContents | BlobResourceContents): string {
    if ('text' in resource) return resource.text;
    const isText = resource.mimeType?.startsWith('text/') || resource.mimeType === 'application/json';
    return isText ? Buffer.from(resource.blob, 'base64').toString() : ofBytes(resource.blob, resource.mimeType);
  }

  function ofBlock(block: ContentBlock): string {
    switch (block.type) {
      case 'text':
        return block.text;
      case 'image':
      case 'audio':
        return ofBytes(block.data, block.mimeType);
      case 'resource_link':
        return `Resource ${block.uri}: ${[block.name, block.description].filter(Boolean).join('. ')}`;
      case 'resource':
        return `Resource ${block.resource.uri}:\n${ofResource(block.resource)}`;
    }
  }

  const parts = content.map(ofBlock).filter(Boolean);
  const json = structured === undefined ? undefined : JSON.stringify(structured);
  // A server should repeat a structured result as text, but some give only a summary there.
  const values = structured && typeof structured === 'object' ? Object.values(structured) : [];
  const repeats = (part: string): boolean =>
    [structured, ...(values.length === 1 ? values : [])].some(
      (value) => value === part || isDeepStrictEqual(value, parseJson(part)),
    );
  const isOnlyText = content.every(({ type }) => type === 'text');
  if (json && (parts.length === 0 || (isOnlyText && !parts.some(repeats)))) parts.push(json);
  return {
    ok: !isError,
    text: parts.join('\n') || (isError ? 'The tool failed, and its server did not say why.' : 'Done, with no output.'),
    ...(pictures.length > 0 && { pictures }),
    ...(json && { data: json.length <= MAX_DATA_CHARS ? { structured } : { structuredChars: json.length } }),
  };
}

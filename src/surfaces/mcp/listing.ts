import type { Tool as Listed, ToolAnnotations } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { Tool } from '../../core/tool.ts';

const each = (names: string, hints: ToolAnnotations) => names.split(/\s+/).map((name) => [name, hints] as const);

/** A hint must hold for every input. Any other tool gets the protocol's worst case, which promises nothing. */
const HINTS = new Map([
  ...each(
    `get_workspace ls tree glob file_info grep multi_grep read_file batch_read head_tail math_eval json_query diff checksum
    search_chats skill_list config_view list_tools find_tools artifact_read list_email_accounts list_subagent_profiles
    bg_list bg_status bg_output`,
    { readOnlyHint: true, openWorldHint: false },
  ),
  ...each('web_search search_hf_models web_fetch youtube_tool list_emails search_emails', {
    readOnlyHint: true,
    openWorldHint: true,
  }),
  ...each('create_document suggest_document', { readOnlyHint: false, destructiveHint: false, openWorldHint: false }),
  ...each('write_file edit_file batch_patch apply_patch manage_notes edit_document update_document plan', {
    readOnlyHint: false,
    destructiveHint: true,
    openWorldHint: false,
  }),
]);
const WORST_CASE: ToolAnnotations = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };

/** With the arguments and the bounds that Quiver's own model is spared. */
export function listed(tool: Tool): Listed {
  const { $schema: _, ...whole } = tool.foreign?.accepted() ?? z.toJSONSchema(tool.input, { io: 'input' });
  const schema = JSON.stringify(whole, (key, value) => (key === 'unlisted' && value === true ? undefined : value));
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: { ...JSON.parse(schema), type: 'object' },
    annotations: HINTS.get(tool.name) ?? WORST_CASE,
  };
}

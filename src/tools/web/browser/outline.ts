/** Writes an accessibility tree as few and short lines. */
import * as z from 'zod';
import { oneLine } from '../../../core/text.ts';

const State = z.union([z.boolean(), z.string()]).optional();

const Element = z.object({
  role: z.string(),
  name: z.string().optional(),
  text: z.string().optional(),
  ref: z.string().optional(),
  url: z.string().optional(),
  baseURI: z.string().optional(),
  placeholder: z.string().optional(),
  cursor: z.string().optional(),
  level: z.number().optional(),
  active: z.boolean().optional(),
  checked: State,
  disabled: State,
  expanded: State,
  invalid: State,
  pressed: State,
  required: State,
  selected: State,
  get children() {
    return z.array(z.union([z.string(), Element])).optional();
  },
});
export type Element = z.infer<typeof Element>;
export const Tree = z.array(z.union([z.string(), Element]));
export type Tree = z.infer<typeof Tree>;

const FIELDS = new Set(['textbox', 'searchbox', 'combobox', 'spinbutton', 'slider']);
const CONTROLS = new Set([
  ...FIELDS,
  ...'link button checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio treeitem'.split(' '),
]);
const INLINE = new Set('text emphasis strong code superscript subscript time mark insertion'.split(' '));
const CELLS = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);
const ANNOUNCED = new Set(['dialog', 'alertdialog', 'alert', 'iframe']);
const STATES = ['checked', 'selected', 'pressed', 'expanded', 'disabled', 'required', 'invalid'] as const;
const MAX_OPTIONS = 12;
const MAX_MENU_CHARS = 800;

export interface Writer {
  /** The number of the element's ref. `row` is the text of the row or list item that it stands in. */
  refOf(element: Element, row: string): number | undefined;
  /** Hides passwords, which must be done before a text is cut. */
  hide(text: string): string;
}

function textOf(node: string | Element): string {
  if (typeof node === 'string') return node;
  if (FIELDS.has(node.role)) return '';
  return node.name ?? node.text ?? (node.children ?? []).map(textOf).join(' ');
}

const isNativeList = ({ role, children = [] }: Element): boolean =>
  role === 'combobox' && children.some((it) => typeof it !== 'string' && it.role === 'option' && !it.ref);

function holdsControl({ children = [] }: Element): boolean {
  return children.some((it) => typeof it !== 'string' && ((CONTROLS.has(it.role) && it.ref) || holdsControl(it)));
}

export function outline(tree: Tree, { refOf, hide }: Writer): string[] {
  const short = (text: string, length: number): string => oneLine(hide(text), length);

  const menus: string[] = [];

  function content(element: Element): string {
    if (!isNativeList(element)) {
      const value = element.text ?? (holdsControl(element) ? '' : element.children?.map(textOf).join(' '));
      return FIELDS.has(element.role) && value ? `= "${short(value, 1000)}"` : '';
    }
    const options = (element.children ?? []).filter((it) => typeof it !== 'string');
    const chosen = options.filter((it) => it.selected).map(textOf);
    const more = options.length > MAX_OPTIONS ? ` | ${options.length - MAX_OPTIONS} more` : '';
    const listed = options.slice(0, MAX_OPTIONS).map((it) => short(textOf(it), 60));
    return `= "${short(chosen.join(', '), 200)}" of ${listed.join(' | ')}${more}`;
  }

  function control(element: Element, row: string): string {
    const { role, name, placeholder } = element;
    const ref = refOf(element, row);
    const label = FIELDS.has(role) || holdsControl(element) ? (name ?? placeholder ?? '') : textOf(element);
    const states = STATES.flatMap((it) => (element[it] === 'mixed' ? `partly ${it}` : element[it] ? it : []));
    const kind = role === 'link' || !CONTROLS.has(role) ? '' : `${role}:`;
    const parts = [kind, short(label, 1000), ref ? `@e${ref}` : '', content(element), ...states];
    return `[${parts.filter(Boolean).join(' ')}]`;
  }

  function all(nodes: Tree, row: string): string {
    const isLabel = (node: string | Element, index: number): boolean =>
      [nodes[index - 1], nodes[index + 1]].some(
        (it) => typeof it === 'object' && CONTROLS.has(it.role) && it.name === node,
      );
    return nodes.flatMap((node, index) => (isLabel(node, index) ? [] : one(node, row))).join(' ');
  }

  function one(node: string | Element, outerRow: string): string {
    if (typeof node === 'string') return hide(node);
    const { role, name = '', text, children, level = 2 } = node;
    const row = role === 'row' || role === 'listitem' ? textOf(node).slice(0, 200) : outerRow;
    if (CONTROLS.has(role) || (node.cursor === 'pointer' && node.ref && !holdsControl(node))) {
      const own = control(node, row) + (holdsControl(node) ? ` ${all(children ?? [], row)}` : '');
      return FIELDS.has(role) ? `\n${own}\n` : own;
    }
    if (role === 'img' || role === 'image') return name ? `(image: ${short(name, 150)})` : '';
    const inner = children ? all(children, row) : hide(text ?? name);
    const flat = (): string => inner.replace(/\s+/g, ' ').trim();
    if (INLINE.has(role)) return inner;
    if (role === 'navigation' && inner.length > MAX_MENU_CHARS) {
      menus.push(`(menu)\n${inner}`);
      return '\n(A long menu is at the end of the snapshot.)\n';
    }
    if (role === 'deletion') return `~~${flat()}~~`;
    // A cell that holds a table is layout, not data.
    if (CELLS.has(role)) return inner.includes('|\n') ? inner : `${flat()} |`;
    if (role === 'heading') return `\n${'#'.repeat(Math.min(level, 6))} ${flat() || hide(name)}\n`;
    if (role === 'listitem') return inner.trim() ? `\n- ${inner.trim()}\n` : '';
    if (ANNOUNCED.has(role) && inner.trim())
      return `\n(${role}${name && children ? `: ${short(name, 100)}` : ''})\n${inner}\n`;
    return `\n${inner}\n`;
  }

  return [all(tree, ''), ...menus]
    .join('\n')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /[^\s|]/.test(line));
}

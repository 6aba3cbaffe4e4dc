import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { markdown, markdownLanguage } from '@codemirror/lang-markdown';
import { bracketMatching, HighlightStyle, LanguageDescription, syntaxHighlighting } from '@codemirror/language';
import { languages } from '@codemirror/language-data';
import { search, searchKeymap } from '@codemirror/search';
import { Compartment, EditorState, type Extension, Transaction } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { type Edit, withLf } from './merge.ts';

const color = (name: string): string => `var(--color-${name})`;

const HIGHLIGHT = HighlightStyle.define([
  { tag: [tags.comment, tags.meta, tags.processingInstruction, tags.quote], color: color('muted') },
  { tag: [tags.keyword, tags.tagName], color: color('danger') },
  { tag: [tags.string, tags.regexp, tags.url], color: color('accent') },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.typeName], color: color('warn') },
  { tag: [tags.function(tags.variableName), tags.propertyName, tags.className, tags.link], color: color('info') },
  { tag: [tags.heading, tags.strong], fontWeight: '600' },
  { tag: tags.heading1, fontSize: '1.3em', fontWeight: '600' },
  { tag: tags.heading2, fontSize: '1.12em', fontWeight: '600' },
  { tag: tags.emphasis, fontStyle: 'italic' },
  { tag: tags.strikethrough, textDecoration: 'line-through' },
  { tag: tags.monospace, fontFamily: 'var(--font-mono)', fontSize: '0.88em' },
]);

const CONTROL = {
  border: `1px solid ${color('edge')}`,
  borderRadius: '6px',
  background: color('card'),
  font: 'inherit',
};

const THEME = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-content.cm-content': { caretColor: color('ink'), paddingBlock: '1rem 3rem' },
  '.cm-placeholder': { color: color('muted') },
  '.cm-gutters': { border: 'none', background: color('card'), color: color('muted'), paddingInline: '0.5rem 0.25rem' },
  '.cm-panels': { background: color('sunken'), color: color('ink'), borderColor: color('line'), fontSize: '0.8125rem' },
  '.cm-panel.cm-search': { padding: '0.4rem 2rem 0.4rem 1rem' },
  '.cm-panel.cm-search label': { fontSize: 'inherit', display: 'inline-flex', alignItems: 'center' },
  '.cm-panel.cm-search [name=close]': { color: 'inherit', fontSize: '1.25rem', padding: '0.3rem 0.6rem' },
  '.cm-panel.cm-search :focus-visible': { outline: `2px solid ${color('accent')}` },
  '.cm-button, .cm-textfield': { ...CONTROL, color: 'inherit' },
  '.cm-searchMatch': { background: color('warn-tint'), outline: `1px solid ${color('warn')}` },
});

const PROSE = [
  EditorView.lineWrapping,
  EditorView.perLineTextDirection.of(true),
  EditorView.contentAttributes.of({ spellcheck: 'true', autocapitalize: 'sentences', autocorrect: 'on' }),
  EditorView.theme({
    '.cm-scroller': { fontFamily: 'var(--font-sans)', lineHeight: '1.65' },
    '.cm-content': { paddingInline: 'max(1.25rem, 50% - 22rem)' },
    '.cm-line': { padding: '0' },
  }),
];

const CODE = [
  lineNumbers(),
  bracketMatching(),
  EditorView.theme({
    '.cm-scroller': {
      fontFamily: 'var(--font-mono)',
      fontVariantLigatures: 'none',
      wordSpacing: 'normal',
      lineHeight: '1.65',
    },
    // A phone zooms in on smaller text.
    '@media (pointer: fine)': { '.cm-scroller': { fontSize: '0.8125rem' } },
  }),
];

export interface CodeView {
  /** Can be moved from page to page with its cursor and its undo history. */
  host: HTMLElement;
  text(): string;
  /** Makes someone else's edits. The cursor keeps its place in the text, and undo passes over them. */
  apply(edits: Edit[]): void;
  setLanguage(language: string): void;
}

/** CodeMirror in a shadow root, where it styles itself in a way that the CSP allows. */
export function createCodeView(text: string, on: { type(): void; save(): void }): CodeView {
  const host = document.createElement('div');
  host.className = 'h-full pointer-coarse:text-base';
  const root = host.attachShadow({ mode: 'open' });
  const format = new Compartment();
  const save = (): boolean => {
    on.save();
    return true;
  };
  const view = new EditorView({
    root,
    parent: root,
    doc: text,
    extensions: [
      // By default a lone carriage return would become a line feed.
      EditorState.lineSeparator.of('\n'),
      EditorView.clipboardInputFilter.of(withLf),
      EditorView.contentAttributes.of({ 'aria-label': 'Document text', tabindex: '0' }),
      EditorView.updateListener.of(({ transactions }) => {
        if (transactions.some((it) => it.docChanged && !it.annotation(Transaction.remote))) on.type();
      }),
      keymap.of([{ key: 'Mod-s', run: save }, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      history(),
      search({ top: true }),
      highlightSpecialChars(),
      placeholder('Start writing…'),
      syntaxHighlighting(HIGHLIGHT),
      format.of([]),
      THEME,
    ],
  });
  const use = (extension: Extension): void => view.dispatch({ effects: format.reconfigure(extension) });
  let current: string | undefined;
  return {
    host,
    text: () => view.state.doc.toString(),
    apply: (changes) =>
      view.dispatch({ changes, annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)] }),
    setLanguage(language) {
      if (language === current) return;
      current = language;
      if (language === 'markdown') use([PROSE, markdown({ base: markdownLanguage, codeLanguages: languages })]);
      else use(language === 'text' ? PROSE : CODE);
      if (language === 'markdown') return;
      // Without its grammar, code is still edited, in one colour.
      LanguageDescription.matchLanguageName(languages, language === 'svg' ? 'xml' : language, false)
        ?.load()
        .then((grammar) => current === language && use([CODE, grammar]), console.warn);
    },
  };
}

/** The part of linkedom that is used here. Its own types need the browser's, which the server does not load. */
export interface Dom {
  parseHTML(html: string): { document: DomNode };
  DOMParser: new () => { parseFromString(text: string, type: 'text/xml'): DomNode };
}

export interface DomNode {
  tagName: string;
  textContent: string | null;
  children: DomNode[];
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
  replaceWith(text: string): void;
  querySelector(selector: string): DomNode | null;
  querySelectorAll(selector: string): DomNode[];
}

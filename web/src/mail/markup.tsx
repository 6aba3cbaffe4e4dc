import { createElement, Fragment, type ReactNode } from 'react';

const MAX_DEPTH = 100;
const KEPT = new Set(
  'b blockquote code dd del div dl dt em i ins li mark ol p pre q s small strike strong sub sup u ul table caption thead tbody tfoot tr td th'.split(
    ' ',
  ),
);
const DROPPED = new Set('script style template title svg math iframe object select textarea'.split(' '));
const OWN_IMAGE = /^data:image\/(png|jpeg|gif|webp|avif|bmp);base64,/i;

/** The host, as the browser will read it, follows every link whose words are not simply its address. */
function link(element: Element, children: ReactNode): ReactNode {
  const href = element.getAttribute('href') ?? '';
  if (!URL.canParse(href)) return children;
  const url = new URL(href);
  if (!['http:', 'https:', 'mailto:', 'tel:'].includes(url.protocol)) return children;
  const target = url.host || url.pathname;
  const isPlain = !url.username && [url.href, url.origin, target].includes(element.textContent);
  return (
    <>
      <a href={url.href} title={url.href} target="_blank" rel="noreferrer">
        {element.textContent.trim() || element.querySelector('img') ? children : 'Link'}
      </a>
      {!isPlain && (
        <bdi dir="ltr" className="target">
          {target}
        </bdi>
      )}
    </>
  );
}

function image(element: Element): ReactNode {
  const [src, alt] = [element.getAttribute('src') ?? '', element.getAttribute('alt') ?? ''];
  return OWN_IMAGE.test(src) ? <img src={src} alt={alt || 'Picture'} width={numberIn(element, 'width')} /> : alt;
}

const numberIn = (element: Element, name: string): number | undefined =>
  Number.parseInt(element.getAttribute(name) ?? '', 10) || undefined;

function node(source: Node, depth: number): ReactNode {
  if (source instanceof Text) return source.data;
  if (!(source instanceof Element) || DROPPED.has(source.localName)) return null;
  if (depth > MAX_DEPTH) return source.textContent;
  const tag = source.localName;
  if (tag === 'br' || tag === 'hr') return createElement(tag);
  if (tag === 'img') return image(source);
  const children = nodes(source, depth + 1);
  if (tag === 'a') return link(source, children);
  // The page has an h1, and the subject is an h2.
  if (/^h[1-6]$/.test(tag)) return createElement(tag < 'h3' ? 'h3' : 'h4', null, children);
  if (!KEPT.has(tag)) return children;
  const props = {
    dir: source.getAttribute('dir') === 'rtl' ? 'rtl' : undefined,
    start: numberIn(source, 'start'),
    colSpan: numberIn(source, 'colspan'),
    rowSpan: numberIn(source, 'rowspan'),
  };
  return createElement(tag, props, children);
}

const nodes = (parent: Node, depth: number): ReactNode =>
  [...parent.childNodes].map((child, key) => <Fragment key={key}>{node(child, depth)}</Fragment>);

/**
 * A mail's HTML, built anew from a short list of elements. None of its classes, ids, styles or roles is copied, so it
 * cannot borrow the app's look or leave its box, whatever the server has let through.
 */
export const markupOf = (html: string): ReactNode => nodes(new DOMParser().parseFromString(html, 'text/html').body, 0);

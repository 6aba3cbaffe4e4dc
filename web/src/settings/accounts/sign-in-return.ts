let returned: URLSearchParams | undefined;

/** A provider of OAuth2 sends the browser back to `/?code=…&state=…`. The code leaves the address at once. */
export function noteReturn(): void {
  const query = new URLSearchParams(location.search);
  if (!query.has('state')) return;
  returned = query;
  history.replaceState(history.state, '', `/#/settings/${query.get('state')?.startsWith('mcp.') ? 'mcp' : 'accounts'}`);
}

/** What the provider sent, given once. */
export function takeReturn(): URLSearchParams | undefined {
  const query = returned;
  returned = undefined;
  return query;
}

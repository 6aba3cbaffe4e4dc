const NO_NETWORK =
  /EAI_AGAIN|ENOTFOUND|ENETUNREACH|ECONNREFUSED|(could ?n.?o?t|unable to|failed to) (resolve|connect)|name resolution|name or service not known|network is unreachable|connection refused|no matching distribution|dial tcp|dns error|fetch failed|UnknownHost/i;
const READ_ONLY = /read-only file system|EROFS|device or resource busy|could not write config file/i;
const UNSEEN =
  /not a git repository|(?:\s|['"])(?:\/home|\/root|\/Users|\/opt|\/var|\/run|\/mnt|\/media|\/srv)\/\S*:? ?no such file|cannot (access|stat|open) '\//i;

/** Tells the model when it is the sandbox that has stopped a command, since the command's own error will not. */
export function sandboxAdvice(output: string, { network, failed }: { network: boolean; failed: boolean }): string[] {
  const end = output.slice(-20_000);
  // A pipe or a `||` can hide the failure, so with a clean exit the last few lines still count.
  const telling = failed ? end : end.slice(-500);
  return [
    !network &&
      NO_NETWORK.test(telling) &&
      '[The sandbox has no network. If this needs it, call again with network: true, which asks the user.]',
    READ_ONLY.test(telling) &&
      '[Only the workspace and $TMPDIR can be written, and not the protected .git/config, .git/hooks or quiver.json. host_shell can, and asks the user.]',
    failed &&
      UNSEEN.test(end) &&
      '[The sandbox shows nothing outside the workspace. For that use a file tool or host_shell, which ask the user.]',
  ].filter((line) => typeof line === 'string');
}

import { join } from 'node:path';
import { searchPath } from './toolchains.ts';

export const CERTIFICATE_VARIABLES = [
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'PIP_CERT'],
  ...['GIT_SSL_CAINFO', 'CARGO_HTTP_CAINFO'],
];

/** Only these pass. No list of what is secret could be complete. */
const INHERITED = new RegExp(
  `^(${[
    ...['USER', 'LOGNAME', 'SHELL', 'LANG', 'LANGUAGE', 'LC_\\w+', 'TZ', 'CI'],
    ...['CC', 'CXX', '(C|CXX|CPP|LD|RUST|GO)FLAGS', 'PKG_CONFIG_PATH', 'NODE_ENV', 'PYTHONPATH'],
    ...[
      'VIRTUAL_ENV',
      'CONDA_PREFIX',
      '(PY|RB|NOD)ENV_(ROOT|VERSION)',
      'RUSTUP_(HOME|TOOLCHAIN)',
      'JAVA_HOME',
      'GOROOT',
    ],
    ...['VOLTA_HOME', 'ASDF_(DATA_)?DIR', 'DEVELOPER_DIR', 'SDKROOT', ...CERTIFICATE_VARIABLES],
  ].join('|')})$`,
);
const IDENTITY = /^(EMAIL|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL))$/;
const REGISTRIES = /^(npm_config_registry|pip_(extra_)?index_url|uv_(default_index|index_url)|goproxy)$/i;
const PROXIES = /^(https?|all|no)_proxy$/i;

/** The home folder is read-only, so each tool is pointed at its own part of the cache. */
const CACHES = {
  XDG_CACHE_HOME: 'cache',
  XDG_CONFIG_HOME: 'config',
  XDG_STATE_HOME: 'state',
  npm_config_cache: 'npm',
  PNPM_HOME: 'pnpm',
  YARN_GLOBAL_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  CARGO_HOME: 'cargo',
  GOPATH: 'go',
  GOCACHE: 'go-build',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
  DOTNET_CLI_HOME: 'dotnet',
  COMPOSER_HOME: 'composer',
  BUNDLE_USER_HOME: 'bundler',
};

/** Without these, a package manager retries for a minute before it admits that there is no network. */
const FAIL_FAST = { npm_config_fetch_retries: '0', PIP_RETRIES: '0', CARGO_NET_RETRY: '0', UV_HTTP_RETRIES: '0' };

/** The sandbox's own folders, by the paths that a command knows them by. */
export interface Places {
  temp: string;
  cache: string;
  /** Read-only: the harmless part of the user's git and npm settings. */
  settings: string;
}

export const holdsCredentials = (url: string): boolean => /:\/\/[^/\s]*@/.test(url);

export function sandboxEnvironment(
  home: string,
  { temp, cache, settings }: Places,
  { network, personal }: { network: boolean; personal: boolean },
): Record<string, string | undefined> {
  const inherited = Object.entries(process.env).filter(
    ([name, value = '']) =>
      INHERITED.test(name) ||
      (personal && IDENTITY.test(name)) ||
      (REGISTRIES.test(name) && !holdsCredentials(value)) ||
      (network && PROXIES.test(name) && (personal || !holdsCredentials(value))),
  );
  return {
    ...Object.fromEntries(inherited),
    ...Object.fromEntries(Object.entries(CACHES).map(([name, folder]) => [name, join(cache, folder)])),
    ...(!network && FAIL_FAST),
    PATH: searchPath().join(':'),
    HOME: home,
    TMPDIR: temp,
    MAVEN_OPTS: `-Dmaven.repo.local=${join(cache, 'maven')}`,
    GIT_CONFIG_GLOBAL: join(settings, 'gitconfig'),
    // Or `git status` would rewrite the index, and count as a change.
    GIT_OPTIONAL_LOCKS: '0',
    npm_config_userconfig: join(settings, 'npmrc'),
    npm_config_update_notifier: 'false',
    // Root cannot give files away in the sandbox, and tar would fail for trying.
    TAR_OPTIONS: '--no-same-owner',
  };
}

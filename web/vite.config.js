import { readFileSync } from 'node:fs';
import tailwind from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

/** Adds a script that blocks the first paint. The CSP forbids an inline one, and Vite would defer a module. */
function blockingScript(name) {
  return {
    name: 'blocking-script',
    buildStart() {
      this.emitFile({ type: 'asset', name, source: readFileSync(new URL(`static/${name}`, import.meta.url)) });
    },
    transformIndexHtml(_, { bundle }) {
      const { fileName } = Object.values(bundle).find((file) => file.names?.includes(name));
      return [{ tag: 'script', attrs: { src: `/${fileName}` }, injectTo: 'head' }];
    },
  };
}

/** Vite gathers the licences of scripts only. */
function fontLicences(...packages) {
  const textOf = (name) => `## ${name}\n\n${readFileSync(new URL(`../node_modules/${name}/LICENSE`, import.meta.url))}`;
  return {
    name: 'font-licences',
    buildStart() {
      this.emitFile({ type: 'asset', fileName: 'font-licenses.md', source: packages.map(textOf).join('\n') });
    },
  };
}

export default defineConfig({
  plugins: [
    react(),
    tailwind(),
    blockingScript('theme.js'),
    fontLicences('@fontsource-variable/instrument-sans', '@fontsource-variable/jetbrains-mono'),
  ],
  publicDir: false,
  logLevel: 'warn',
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    license: { fileName: 'licenses.md' },
    // The CSP allows no `data:` font or manifest.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
  },
});

// Runs before the first paint, so that a chosen theme never flashes the other. src/shell/theme.ts writes the choice.
try {
  document.documentElement.dataset.theme = localStorage.getItem('quiver.theme') ?? 'system';
} catch {
  // Storage is blocked, so the system's theme holds.
}

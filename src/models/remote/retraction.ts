import type { Delta } from '../../core/model.ts';

/** Passes deltas on, and can take them back before another attempt. */
export function retractable(pass: (delta: Delta) => void): { onDelta(delta: Delta): void; retract(): void } {
  let shown = false;
  const onDelta = (delta: Delta): void => {
    if (delta.kind !== 'notice') shown = delta.kind !== 'retract';
    pass(delta);
  };
  return {
    onDelta,
    retract() {
      if (shown) onDelta({ kind: 'retract', text: '' });
    },
  };
}

import type { Places } from './environment.ts';
import type { View } from './view.ts';

export interface Confinement extends View {
  /** Where the sandbox's own folders are on this machine. */
  own: Places;
  network: boolean;
  /** Existing paths in the workspace, none of them a link. A `.git` folder among them is only held in its place. */
  readOnly: string[];
  /** Whether `readOnly` is handed over as descriptors, since another command could swap what a name leads to. */
  byDescriptor: boolean;
}

/** One system's way to confine a command. */
export interface Backend {
  program: string;
  /** How to get it working. */
  advice: string;
  /** Arguments with which the program must succeed if it works here. */
  probe: string[];
  /** The option by which its help shows that it takes descriptors. */
  descriptorOption?: string;
  placesInside(own: Places): Places;
  /** The arguments that go before the command. */
  argumentsFor(confinement: Confinement): string[];
}

import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { byteSize } from '../../../../src/core/text.ts';
import type { Preparation } from '../../../../src/surfaces/http/api/settings.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { ErrorNote } from '../../ui/notes.tsx';
import { Progress } from '../../ui/progress.tsx';
import { cancelPreparation, useChooseModel } from './queries.ts';

const nameOf = (model: string): string => model.replace(/^.*[/\\]|\.gguf$/gi, '');

function Meter({ label, done, total }: Preparation): ReactNode {
  const measured = done !== undefined && total;
  return (
    <div className="flex flex-col gap-2">
      <Progress label={label} value={measured ? done / total : undefined} />
      <div className="flex flex-wrap justify-between gap-x-4 gap-y-0.5 text-muted text-sm">
        <p role="status" className="wrap-anywhere">
          {label}…
        </p>
        {measured ? (
          <p className="text-ink tabular-nums">
            {byteSize(done)} of {byteSize(total)} · {Math.floor((done / total) * 100)}%
          </p>
        ) : null}
      </div>
    </div>
  );
}

/** A built-in model that is on its way, or why it failed. `error` is a failure to ask how it is getting on. */
export function PreparationCard({ preparation, error }: { preparation: Preparation; error: unknown }): ReactNode {
  const { model, state, label } = preparation;
  const failed = state === 'failed';
  const retry = useChooseModel();
  const cancel = useMutation({ mutationFn: cancelPreparation });
  return (
    <Card className="flex flex-col gap-4 p-4 shadow-card">
      <p className="wrap-anywhere font-medium">
        {failed ? `${nameOf(model)} could not be set up` : `Getting ${nameOf(model)} ready`}
      </p>
      {failed ? <ErrorNote error={label} /> : <Meter {...preparation} />}
      <ErrorNote error={retry.error ?? cancel.error ?? error} />
      <div className="flex items-center justify-end gap-2">
        {!failed && (
          <p className="mr-2 flex-1 text-[0.8125rem] text-muted">
            It goes on if you close this page. A cancelled download resumes where it stopped.
          </p>
        )}
        <Button busy={cancel.isPending} onClick={() => cancel.mutate()}>
          {failed ? 'Choose another' : 'Cancel'}
        </Button>
        {failed && (
          <Button variant="primary" busy={retry.isPending} onClick={() => retry.mutate(model)}>
            Try again
          </Button>
        )}
      </div>
    </Card>
  );
}

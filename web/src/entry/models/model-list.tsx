import { Check, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { plural } from '../../../../src/core/text.ts';
import { Button } from '../../ui/button.tsx';
import { Field, Input } from '../../ui/field.tsx';
import { FilterInput, passes } from '../../ui/filter-input.tsx';
import { Form, VERBATIM } from '../../ui/form.tsx';
import { ErrorNote } from '../../ui/notes.tsx';
import { Spinner } from '../../ui/progress.tsx';
import { type Connected, useChooseModel } from './queries.ts';

const ROW_REM = 2.8125;

interface ModelListProps {
  endpoint: Connected;
  /** The id of the present default. */
  current?: string | null;
  onChosen?(): void;
}

function TypedModel({ endpoint, onChosen }: ModelListProps): ReactNode {
  const [name, setName] = useState('');
  const choose = useChooseModel();
  return (
    <Form onSubmit={() => choose.mutate(`${endpoint.name}/${name.trim()}`, { onSuccess: onChosen })}>
      <Field
        label="Model name"
        hint="This server lists no models, so type the name that it knows yours by."
        error={choose.error?.message}
      >
        <Input
          {...VERBATIM}
          autoFocus
          data-autofocus
          required
          pattern=".*\S.*"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </Field>
      <Button type="submit" variant="primary" busy={choose.isPending} className="self-end">
        Use this model
      </Button>
    </Form>
  );
}

function ListedModels({ endpoint, current, onChosen }: ModelListProps): ReactNode {
  const [filter, setFilter] = useState('');
  const { mutate, isPending, variables, error } = useChooseModel();
  const choose = (id: string): void => {
    if (!isPending) mutate(id, { onSuccess: onChosen });
  };
  const shown = endpoint.models.filter(({ name }) => passes(filter, name));
  const unlisted = filter.trim();
  return (
    <Form className="flex flex-col gap-3" onSubmit={() => shown.length === 1 && shown[0] && choose(shown[0].id)}>
      <FilterInput
        label={`Filter ${plural(endpoint.models.length, 'model')}`}
        autoFocus
        data-autofocus
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      {/* It keeps its height, so that a centred page does not jump while it is filtered. */}
      <div
        className="max-h-[min(19rem,45dvh)] min-h-22 overflow-y-auto rounded-xl border bg-card"
        style={{ height: `${endpoint.models.length * ROW_REM + 0.125}rem` }}
      >
        {shown.length > 0 ? (
          <ul aria-label="Models" className="divide-y">
            {shown.map(({ id, name }) => (
              <li key={id}>
                <button
                  type="button"
                  aria-current={id === current}
                  onClick={() => choose(id)}
                  className="flex min-h-11 w-full items-center gap-3 px-3.5 py-2 text-left text-sm -outline-offset-2 hover:bg-hover/50 focus-visible:rounded-xl"
                >
                  <span className="wrap-anywhere flex-1">{name}</span>
                  {isPending && variables === id ? (
                    <Spinner />
                  ) : id === current ? (
                    <Check className="text-accent" />
                  ) : (
                    <ChevronRight className="text-muted" />
                  )}
                </button>
              </li>
            ))}
          </ul>
        ) : (
          <div className="flex min-h-full flex-col items-center justify-center gap-1.5 p-2 text-center text-sm">
            <p role="status" className="wrap-anywhere text-muted">
              No listed model matches “{unlisted}”.
            </p>
            <Button size="sm" busy={isPending} onClick={() => choose(`${endpoint.name}/${unlisted}`)}>
              Use that name anyway
            </Button>
          </div>
        )}
      </div>
      <ErrorNote error={error} />
    </Form>
  );
}

/** Makes one of an endpoint's models the default. */
export function ModelList(props: ModelListProps): ReactNode {
  return props.endpoint.models.length > 0 ? <ListedModels {...props} /> : <TypedModel {...props} />;
}

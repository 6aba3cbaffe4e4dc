import { useMutation } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { Info } from 'lucide-react';
import type { ReactNode } from 'react';
import { oneLine } from '../../../src/core/text.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { Form } from '../ui/form.tsx';
import { ErrorNote } from '../ui/notes.tsx';
import { toast } from '../ui/toast.tsx';
import { refreshMemories } from './queries.ts';
import { TextBox } from './text-box.tsx';
import { useTyping } from './typing.ts';

export function AddMemory(): ReactNode {
  const [text = '', type] = useTyping('new');
  const add = useMutation({
    mutationFn: () => api('POST /api/memory', { body: { text } }),
    onSuccess({ merged }) {
      type(undefined);
      toast(merged ? 'Quiver knew that already' : 'Memory added');
      void refreshMemories();
    },
  });
  const similar = add.data?.similar ?? [];
  return (
    <div className="flex flex-col gap-3">
      <Form onSubmit={() => add.isPending || add.mutate()} className="flex items-start gap-2">
        <TextBox
          aria-label="New memory"
          placeholder="Something to remember"
          readOnly={add.isPending}
          value={text}
          onChange={({ target }) => type(target.value)}
        />
        <Button type="submit" variant="primary" busy={add.isPending}>
          Add
        </Button>
      </Form>
      <ErrorNote error={add.error} />
      {similar.length > 0 && (
        <Callout icon={Info}>
          Similar, and kept as well. Delete any that is no longer true:
          {similar.map(({ id, text }) => (
            <Link key={id} to="/memory" search={{ id }} className="link mt-1 block w-fit" onClick={add.reset}>
              {oneLine(text, 160)}
            </Link>
          ))}
        </Callout>
      )}
    </div>
  );
}

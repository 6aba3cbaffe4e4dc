import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { ArrowLeft, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { buttonClass } from '../ui/button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Page } from '../ui/page.tsx';
import { TaskDetail } from './detail.tsx';
import { TaskEditor } from './editor.tsx';
import { TaskList } from './list.tsx';
import { taskQuery } from './queries.ts';

/** No task has so short an id. */
const NEW = 'new';

function OneTask({ id }: { id: string }): ReactNode {
  return <Loaded query={useQuery(taskQuery(id))}>{(task) => <TaskDetail task={task} />}</Loaded>;
}

export function TasksPage(): ReactNode {
  const { id } = useSearch({ strict: false });
  const navigate = useNavigate();
  const show = (saved?: string): void =>
    void navigate({ to: '/tasks', search: saved ? { id: saved } : {}, replace: true });
  if (id) {
    return (
      <Page key={id} title="Tasks">
        <Link to="/tasks" className={`${buttonClass({ variant: 'ghost', size: 'sm' })} -mb-3 -ml-2.5 self-start`}>
          <ArrowLeft />
          All tasks
        </Link>
        {id === NEW ? <TaskEditor onClose={show} /> : <OneTask id={id} />}
      </Page>
    );
  }
  const create = (
    <Link to="/tasks" search={{ id: NEW }} className={buttonClass({ variant: 'primary', size: 'sm' })}>
      <Plus />
      New task
    </Link>
  );
  return (
    <Page title="Tasks" actions={create}>
      <TaskList />
    </Page>
  );
}

import { useQuery } from '@tanstack/react-query';
import { Link, useSearch } from '@tanstack/react-router';
import { ArrowLeft, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { buttonClass } from '../ui/button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Page } from '../ui/page.tsx';
import { SkillDetail } from './detail.tsx';
import { SkillEditor } from './editor.tsx';
import { ImportButton } from './import.tsx';
import { type Filter, SkillList } from './list.tsx';
import { skillQuery } from './queries.ts';

/** No skill has so short an id. */
const NEW = 'new';

function OneSkill({ id }: { id: string }): ReactNode {
  return <Loaded query={useQuery(skillQuery(id))}>{(skill) => <SkillDetail skill={skill} />}</Loaded>;
}

export function SkillsPage(): ReactNode {
  const { id } = useSearch({ strict: false });
  const [filter, setFilter] = useState<Filter>({ q: '' });
  if (id) {
    return (
      <Page key={id} title="Skills">
        <Link to="/skills" className={`${buttonClass({ variant: 'ghost', size: 'sm' })} -mb-3 -ml-2.5 self-start`}>
          <ArrowLeft />
          All skills
        </Link>
        {id === NEW ? <SkillEditor /> : <OneSkill id={id} />}
      </Page>
    );
  }
  const actions = (
    <>
      <ImportButton onImported={() => setFilter({ q: '', status: 'draft' })} />
      <Link to="/skills" search={{ id: NEW }} className={`${buttonClass({ variant: 'primary', size: 'sm' })} ml-1`}>
        <Plus />
        New skill
      </Link>
    </>
  );
  return (
    <Page title="Skills" actions={actions}>
      <SkillList filter={filter} onFilter={setFilter} />
    </Page>
  );
}

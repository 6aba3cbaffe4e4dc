import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { byteSize, count, plural } from '../../../src/core/text.ts';
import { MAX_FILE_BYTES } from '../../../src/tools/calendar/limits.ts';
import { api } from '../api/client.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, DialogActions } from '../ui/dialog.tsx';
import { Field, Input, Select } from '../ui/field.tsx';
import { Form } from '../ui/form.tsx';
import { ErrorNote } from '../ui/notes.tsx';
import { type Calendar, nameOf, notice, refreshCalendar } from './queries.ts';

const LISTED = 20;

export function ImportDialog({ calendars, onClose }: { calendars: Calendar[]; onClose(): void }): ReactNode {
  const [file, setFile] = useState<File>();
  const [calendarId, setCalendarId] = useState('');
  const { data, error, mutate, isPending } = useMutation({
    async mutationFn(file: File) {
      if (file.size > MAX_FILE_BYTES) throw new Error(`The file is larger than ${byteSize(MAX_FILE_BYTES)}.`);
      return api('POST /api/calendar/import', {
        query: { name: file.name, calendarId: calendarId || undefined },
        file,
      });
    },
    onSuccess: notice,
    onSettled: () => void refreshCalendar(),
  });
  if (data) {
    const { added, updated, unchanged, skipped } = data;
    return (
      <Dialog
        key="done"
        title={`Imported ${plural(added, 'event')}`}
        description={`${count(updated)} updated, ${count(unchanged)} already there, ${count(skipped.length)} skipped.`}
        onClose={onClose}
      >
        {skipped.slice(0, LISTED).map((why, index) => (
          <p key={index} className="wrap-anywhere text-sm">
            {why}
          </p>
        ))}
        {skipped.length > LISTED && <p className="text-muted text-sm">And {count(skipped.length - LISTED)} more.</p>}
        <DialogActions>
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </DialogActions>
      </Dialog>
    );
  }
  return (
    <Dialog title="Import events" description="Importing a file again makes no duplicates." onClose={onClose}>
      <Form onSubmit={() => file && !isPending && mutate(file)}>
        <Field label="iCalendar file">
          <Input
            type="file"
            required
            accept=".ics,text/calendar"
            className="file:mr-3 file:h-full file:font-medium file:text-accent"
            onChange={({ target }) => setFile(target.files?.[0])}
          />
        </Field>
        <Field label="Into">
          <Select value={calendarId} onChange={({ target }) => setCalendarId(target.value)}>
            <option value="">A calendar named after the file</option>
            {calendars
              .filter(({ readOnly }) => !readOnly)
              .map((calendar) => (
                <option key={calendar.id} value={calendar.id}>
                  {nameOf(calendar)}
                </option>
              ))}
          </Select>
        </Field>
        <ErrorNote error={error} />
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={isPending}>
            Import
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

import { makeSample } from '../../scripts/sample.mjs';
import { type EditorOptions, openEditor } from './editor';
import { git, project } from './scratch';

/** The editor on the sample workspace, as `npm start` makes it. */
export function openSample(options: EditorOptions = {}) {
  return openEditor({
    ...options,
    prepare({ root, home }) {
      makeSample(project, root, { HOME: home, PATH: process.env.PATH });
      git(root, 'add', '-A');
      git(root, 'commit', '-qm', 'Add the sample');
    },
  });
}

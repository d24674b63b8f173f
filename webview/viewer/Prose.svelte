<!-- @component Markdown from the record, with its mentions as links. -->
<script lang="ts" module>
  import { render } from '../markdown/render';
  import { store } from './store.svelte';

  /** `path` is the file that the text stands in. */
  export function rendered(text: string, path: string): ReturnType<typeof render> {
    const types = store.frame?.manifest.priority ?? [];
    const folder = path.slice(0, path.lastIndexOf('/'));
    return render(text, { types, base: store.frame?.base, folder });
  }
</script>

<script lang="ts">
  import Markdown from '../markdown/Markdown.svelte';

  let { html }: { html: string } = $props();
</script>

<Markdown
  {html}
  follow={(link) =>
    'ref' in link ? store.command('open', link) : store.ask({ ask: 'file', ...link })}
/>

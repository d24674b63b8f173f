<script lang="ts">
  import Markdown from '../markdown/Markdown.svelte';
  import { render } from '../markdown/render';
  import { act } from './store.svelte';

  let { text }: { text: string } = $props();
</script>

{#if text}
  <Markdown
    html={render(text, { types: [] }).html}
    follow={(link) => 'path' in link && act({ do: 'open', ...link })}
  />
{/if}

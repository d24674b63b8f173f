<script lang="ts">
  import { highlight } from '../markdown/highlight';

  let { text, language = '' }: { text: string; language?: string } = $props();
  const html = $derived(highlight(text.trimEnd(), language));
</script>

<!-- It scrolls, so the keyboard must reach it. -->
<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<!-- eslint-disable-next-line svelte/no-at-html-tags -- `highlight` escapes the text -->
<pre tabindex="0">{#if html}{@html html}{:else}{text.trimEnd()}{/if}</pre>

<style>
  pre {
    max-height: min(24em, 45vh);
    margin: 0;
    padding: 6px 10px;
    overflow: auto;
    border-radius: 4px;
    background: var(--raised);
    font: 12px/1.5 var(--vscode-editor-font-family);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>

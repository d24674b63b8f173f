<!-- @component What a comment is on, marked if `text` no longer holds it. -->
<script lang="ts">
  import { locate } from '../../../src/engine/overview/anchor';

  let { quote, text }: { quote?: string | null; text: string } = $props();
</script>

{#if quote}
  <blockquote class="muted">
    {#if !locate(text, quote, 1)}<b>Outdated: </b>{/if}{quote}
  </blockquote>
{/if}

<style>
  blockquote {
    max-height: 7.5em;
    margin: 4px 0 0;
    padding-left: 9px;
    overflow: hidden;
    border-left: 3px solid var(--line);
    background: none;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>

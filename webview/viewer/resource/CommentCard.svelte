<!-- @component The frame of a thread or a pending comment, under what it quotes. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    kind: 'thread' | 'pending';
    quote?: string | null;
    isOutdated: boolean;
    children: Snippet;
  }

  let { kind, quote, isOutdated, children }: Props = $props();
</script>

<div class="stack {kind}">
  {#if quote}
    <blockquote class="muted">
      {#if isOutdated}<b>Outdated: </b>{/if}{quote}
    </blockquote>
  {/if}
  {@render children()}
</div>

<style>
  div {
    padding: 8px 12px 10px;
    border: 1px solid var(--line);
    border-radius: 6px;
  }
  .pending {
    gap: 4px;
    border-style: dashed;
  }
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

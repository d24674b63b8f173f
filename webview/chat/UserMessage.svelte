<!-- @component A message to the model, shown verbatim. -->
<script lang="ts">
  let { text, note }: { text: string; note?: string } = $props();
</script>

<p>
  {text}{#if note}<small class="muted">{note}</small>{/if}
</p>

<style>
  p {
    padding: 7px 11px;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--raised);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  small {
    display: block;
  }
</style>

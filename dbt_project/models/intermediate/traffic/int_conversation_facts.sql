{{ conversation_facts() }}

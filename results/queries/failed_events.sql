-- The events that could not be processed, and why
SELECT event, input, message
FROM events
WHERE run = :run AND status = 'failed'
ORDER BY event;

## The answer

headline-operational = All systems are operational.
headline-major_outage = An outage is affecting { $names }.
headline-partial_outage = A partial outage is affecting { $names }.
headline-degraded_performance = Performance is degraded for { $names }.
headline-under_maintenance = Maintenance is under way for { $names }.
headline-unknown = There is no current data for { $names }.
headline-maintenance = Maintenance is under way.
headline-incidents = { $count ->
    [one] There is an open incident.
   *[other] There are { $count } open incidents.
}
headline-empty = No services are listed here yet.
two-names = { $first } and { $second }
many-names = { $count } services
tally = { $well } of { $all } services operational
updated = Updated
stale = This page may be out of date. Last update:

## Components

services = Services
state-operational = Operational
state-unknown = No data
state-under_maintenance = Maintenance
state-degraded_performance = Degraded
state-partial_outage = Partial outage
state-major_outage = Outage
uptime = { $percent } uptime
response = Mean response time: { $latest } ms lately, { $highest } ms on the slowest day
last-days = The last { $days } days
days-ago = { $days } days ago
today = Today
day-down = Down for { $span }
day-degraded = Degraded for { $span }
day-planned = Maintenance for { $span }
shade-up = No downtime
shade-brief = Minor disruption
shade-long = Down 5 min or more
shade-severe = Down 1 h or more, or now
shade-planned = Maintenance
shade-blank = No data
uptime-rule = Uptime is the share of watched time in the last { $days } days (UTC) in which a service was not down, rounded down. Degraded time counts as up. Maintenance and time without data are left out.

## Incidents and maintenance

stage-investigating = Investigating
stage-identified = Identified
stage-monitoring = Monitoring
stage-resolved = Resolved
resolved-after = Resolved after { $span }
automatic = Automatic
affects = Affects { $names }
timeline = Timeline
postmortem = Postmortem
maintenance-running = Maintenance in progress
maintenance-coming = Scheduled maintenance
recent = Recent incidents
nothing-recent = No past incidents in the last { $days } days.
history = History
full-history = Full history
history-of = Incidents in { $month }
nothing-that-month = No incidents were reported in this month.
current-status = Current status

## Ways to follow the page

get-updates = Get updates
subscribe = Subscribe
choose-services = Only for some services
by-email = By email
by-email-text = We send a link to confirm the address. Every message has a link to unsubscribe.
by-webhook = By webhook
by-webhook-text = Signed JSON, posted to your address once the page’s owner approves it.
feed = Atom feed
feed-text = Incidents and maintenance, for a feed reader or a chat channel.
calendar = Maintenance calendar
calendar-text = Planned work, for any calendar that takes an iCalendar address.
json = JSON
json-text = The current status, for programs.
markdown = Markdown
markdown-text = The current status, for terminals and assistants.
badge-status = status
badge-uptime = uptime
badge-response = response
badge-certificate = certificate
badge-domain = domain
badge-expired = Expired
badge-incident = Open incident
powered-by = Powered by Belfry
translated = Translated by a language model.

## Dialogs

password = Password
password-title = This page is private
password-text = Enter its password to see it.
password-button = Continue
wrong-password-title = That password is not right
wrong-password-text = Try again, or ask the page’s owner for it.
missing-title = There is nothing at this address
missing-text = It may have been removed, or the link may be mistyped.
too-many-tries-title = Too many tries
too-many-tries-text = Wait a few minutes, then try again.
unavailable-title = That did not work
unavailable-text = The fault is ours. Please try again in a moment.
bad-address-title = That address cannot be used
bad-address-text = Go back, check it, and try again.
check-inbox-title = Check your inbox
check-inbox-text = Follow the link that we send you to confirm. It works for two days.
await-approval-title = Your webhook awaits approval
await-approval-text = Once it is approved, messages are signed with this secret (Standard Webhooks). Copy it now: it is not shown again.
confirm-title = Confirm your subscription
confirm-text = You will get an email when this page’s owner announces an incident or maintenance.
confirm-button = Confirm
confirmed-title = You are subscribed
confirmed-text = Every message has a link to unsubscribe.
unsubscribe-title = Unsubscribe?
unsubscribe-text = You will get no more messages from this page.
unsubscribe-button = Unsubscribe
unsubscribed-title = You are unsubscribed
unsubscribed-text = Your address has been deleted.
dead-link-title = This link no longer works
dead-link-text = It has lapsed, or has been used already.

## Mail

mail-confirm = Someone asked for updates from { $page } to be sent to this address. If it was not you, ignore this message.
mail-open = See the status page

## Numbers and times

list-separator = { ", " }
decimal-mark = .
percent = { $number }%
months = January February March April May June July August September October November December
month = { $month } { $year }
day = { $day } { $month } { $year }
moment = { $day }, { $clock } UTC
seconds = { $count } s
minutes = { $count } min
hours = { $count } h
days = { $count } d

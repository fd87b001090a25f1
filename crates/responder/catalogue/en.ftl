### The built-in writer's sentences in English.

## The last line of every update. Incidents are recognized by it: never change it.

automatic = This is an automatic update.

## Titles

title = { $names }: { $state }{ $place }
title-dns = address lookups failing
title-unreachable = unreachable
title-connection_refused = connections refused
title-connect_timeout = connections timing out
title-connection_reset = connections dropping
title-tls_expired = expired security certificate
title-tls_name_mismatch = mismatched security certificate
title-tls_untrusted = untrusted security certificate
title-tls_handshake = secure connections failing
title-response_timeout = requests timing out
title-server_error = server errors
title-rate_limited = requests being rate limited
title-auth_rejected = access denied errors
title-unexpected_status = unexpected responses
title-redirect_loop = redirect loop
title-wrong_content = unexpected content
title-protocol_error = invalid responses
title-slow = slow responses
title-push_missed = scheduled activity overdue
title-down = outage
title-degraded = degraded performance
title-mixed = service disruption
title-recovered = working again
title-unobserved = current state unknown

## What a customer meets. $since, $origin, $place and $status may be empty, so each brings its own
## spacing. The first letter is capitalized afterwards.

dns = { $since }connections to { $names }{ $origin } have been failing because the address cannot be looked up.
unreachable = { $since }attempts to reach { $names }{ $origin } have been failing.
connection_refused = { $since }connections to { $names }{ $origin } have been refused.
connect_timeout = { $since }attempts to connect to { $names }{ $origin } have been timing out.
connection_reset = { $since }connections to { $names }{ $origin } have been dropping unexpectedly.
tls_expired = { $since }secure connections to { $names }{ $origin } have been failing because the security certificate has expired.
tls_name_mismatch = { $since }secure connections to { $names }{ $origin } have been failing because the security certificate does not match the address.
tls_untrusted = { $since }secure connections to { $names }{ $origin } have been failing because the security certificate is not trusted.
tls_handshake = { $since }secure connections to { $names }{ $origin } have been failing.
response_timeout = { $since }requests to { $names }{ $origin } have been timing out.
server_error = { $since }requests to { $names }{ $origin } have been failing with server errors{ $status }.
rate_limited = { $since }requests to { $names }{ $origin } have been turned away by a rate limit{ $status }.
auth_rejected = { $since }requests to { $names }{ $origin } have been failing with access denied errors{ $status }.
unexpected_status = { $since }requests to { $names }{ $origin } have been getting unexpected responses{ $status }.
redirect_loop = { $since }requests to { $names }{ $origin } have been caught in a redirect loop.
wrong_content = { $since }requests to { $names }{ $origin } have been returning unexpected content.
protocol_error = { $since }requests to { $names }{ $origin } have been getting invalid responses.
en-be = { $start ->
        [unknown] { $count ->
            [one] is
           *[other] are
        }
       *[known] { $count ->
            [one] has been
           *[other] have been
        }
    }
slow = { $since }{ $names } { en-be } answering { $slowly }{ $place }.
push_missed = { $since }scheduled activity for { $names } has been overdue.
down = { $since }{ $names } { en-be } unavailable{ $place }.
degraded = { $since }{ $names } { en-be } experiencing degraded performance{ $place }.
mixed = { $since }{ $names } { en-be } disrupted{ $place }.
unaffected-elsewhere = Other regions are unaffected.
still-succeeds = Requests still succeed.

## Which way it is going

worsened = The disruption has become worse.
changed = The situation has changed.
reopened = The disruption has returned.
ongoing = The disruption continues.
ongoing-for = The disruption continues after { $duration }.
recovering = { $names } { $count ->
        [one] is
       *[other] are
    } recovering, but not everywhere yet.
recovered = { $names } { $count ->
        [one] is
       *[other] are
    } working normally again.
unobserved = The current state of { $names } is not known.
lasted = The disruption lasted { $duration }.
held-open = This incident stays open until the recovery has held.
resolved = This incident is resolved.

## Parts of sentences

space = {" "}
list = { $first } and { $last }
list-gap = {", "}
services = { $count } { $count ->
        [one] service
       *[other] services
    }
other-services = { $count } other { $count ->
        [one] service
       *[other] services
    }
since = since { $time },{" "}
time = { $time } UTC
time-on-date = { $time } UTC on { $date }
status = {" "}(HTTP { $code })
everywhere = {" "}in all regions
somewhere = {" "}in some regions
in-areas = {" "}in { $areas }
from-areas = {" "}from { $areas }
area-whole = { $continent }
area-part = parts of { $continent }
area-label = { $label }
area-cities = { $area } ({ $cities })
slowly = slowly
slowly-at = slowly (about { $latency })
slower = more slowly than usual ({ $latency } against a typical { $typical })
times-slower = about { $times } times slower than usual ({ $latency } against a typical { $typical })
latency-ms = { $amount } ms
latency-s = { $amount } s
decimal-mark = {"."}
about = about { $amount }
seconds = { $count } { $count ->
        [one] second
       *[other] seconds
    }
minutes = { $count } { $count ->
        [one] minute
       *[other] minutes
    }
hours = { $count } { $count ->
        [one] hour
       *[other] hours
    }
days = { $count } { $count ->
        [one] day
       *[other] days
    }

## Places

place-europe = Europe
place-north_america = North America
place-south_america = South America
place-asia = Asia
place-africa = Africa
place-oceania = Oceania
place-amsterdam = Amsterdam
place-atlanta = Atlanta
place-bogota = Bogotá
place-boston = Boston
place-bucharest = Bucharest
place-buenos_aires = Buenos Aires
place-california = California
place-chicago = Chicago
place-dallas = Dallas
place-denver = Denver
place-frankfurt = Frankfurt
place-guadalajara = Guadalajara
place-hong_kong = Hong Kong
place-johannesburg = Johannesburg
place-london = London
place-los_angeles = Los Angeles
place-madrid = Madrid
place-miami = Miami
place-montreal = Montreal
place-mumbai = Mumbai
place-new_jersey = New Jersey
place-paris = Paris
place-phoenix = Phoenix
place-queretaro = Querétaro
place-rio_de_janeiro = Rio de Janeiro
place-san_francisco = San Francisco
place-san_jose = San Jose
place-santiago = Santiago
place-sao_paulo = São Paulo
place-seattle = Seattle
place-singapore = Singapore
place-stockholm = Stockholm
place-sydney = Sydney
place-tokyo = Tokyo
place-toronto = Toronto
place-virginia = Virginia
place-warsaw = Warsaw
place-washington = Washington

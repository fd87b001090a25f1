### The built-in writer's sentences in Spanish.
### Model-translated from en.ftl, which explains each part. No native speaker has reviewed them.

automatic = Esta es una actualización automática.

title = { $names }: { $state }{ $place }
title-dns = fallos al resolver la dirección
title-unreachable = sin acceso
title-connection_refused = conexiones rechazadas
title-connect_timeout = tiempo de conexión agotado
title-connection_reset = conexiones interrumpidas
title-tls_expired = certificado de seguridad caducado
title-tls_name_mismatch = el certificado de seguridad no coincide
title-tls_untrusted = certificado de seguridad no fiable
title-tls_handshake = fallos de conexión segura
title-response_timeout = tiempo de respuesta agotado
title-server_error = errores del servidor
title-rate_limited = solicitudes limitadas
title-auth_rejected = acceso denegado
title-unexpected_status = respuestas inesperadas
title-redirect_loop = bucle de redirecciones
title-wrong_content = contenido inesperado
title-protocol_error = respuestas no válidas
title-slow = respuestas lentas
title-push_missed = actividad programada con retraso
title-down = caída del servicio
title-degraded = rendimiento reducido
title-mixed = incidencia en el servicio
title-recovered = de nuevo en funcionamiento
title-unobserved = estado actual desconocido

dns = { $since }las conexiones con { $names }{ $origin } fallan porque no se puede resolver la dirección.
unreachable = { $since }las conexiones con { $names }{ $origin } no llegan a establecerse.
connection_refused = { $since }las conexiones con { $names }{ $origin } están siendo rechazadas.
connect_timeout = { $since }las conexiones con { $names }{ $origin } agotan el tiempo de espera.
connection_reset = { $since }las conexiones con { $names }{ $origin } se interrumpen de forma inesperada.
tls_expired = { $since }las conexiones seguras con { $names }{ $origin } fallan porque el certificado de seguridad ha caducado.
tls_name_mismatch = { $since }las conexiones seguras con { $names }{ $origin } fallan porque el certificado de seguridad no coincide con la dirección.
tls_untrusted = { $since }las conexiones seguras con { $names }{ $origin } fallan porque el certificado de seguridad no es de confianza.
tls_handshake = { $since }las conexiones seguras con { $names }{ $origin } están fallando.
response_timeout = { $since }las solicitudes a { $names }{ $origin } no reciben respuesta a tiempo.
server_error = { $since }las solicitudes a { $names }{ $origin } fallan con errores del servidor{ $status }.
rate_limited = { $since }las solicitudes a { $names }{ $origin } se rechazan por un límite de frecuencia{ $status }.
auth_rejected = { $since }las solicitudes a { $names }{ $origin } fallan con errores de acceso denegado{ $status }.
unexpected_status = { $since }las solicitudes a { $names }{ $origin } reciben respuestas inesperadas{ $status }.
redirect_loop = { $since }las solicitudes a { $names }{ $origin } quedan atrapadas en un bucle de redirecciones.
wrong_content = { $since }las solicitudes a { $names }{ $origin } devuelven contenido inesperado.
protocol_error = { $since }las solicitudes a { $names }{ $origin } reciben respuestas no válidas.
slow = { $since }{ $names } { $count ->
        [one] responde
       *[other] responden
    } { $slowly }{ $place }.
push_missed = { $since }la actividad programada de { $names } lleva retraso.
down = { $since }{ $names } no { $count ->
        [one] funciona
       *[other] funcionan
    }{ $place }.
degraded = { $since }{ $names } { $count ->
        [one] funciona
       *[other] funcionan
    } con un rendimiento reducido{ $place }.
mixed = { $since }{ $names } no funcionan con normalidad{ $place }.
unaffected-elsewhere = Las demás regiones no están afectadas.
still-succeeds = Las solicitudes siguen completándose.

worsened = La incidencia ha empeorado.
changed = La situación ha cambiado.
reopened = La incidencia ha vuelto a producirse.
ongoing = La incidencia continúa.
ongoing-for = La incidencia continúa después de { $duration }.
recovering = { $names } se { $count ->
        [one] está
       *[other] están
    } recuperando, aunque todavía no en todas partes.
recovered = { $names } { $count ->
        [one] vuelve
       *[other] vuelven
    } a funcionar con normalidad.
unobserved = Se desconoce el estado actual de { $names }.
lasted = La incidencia duró { $duration }.
held-open = Esta incidencia seguirá abierta hasta que se confirme la recuperación.
resolved = La incidencia está resuelta.

space = {" "}
list = { $first } y { $last }
list-gap = {", "}
services = { $count } { $count ->
        [one] servicio
       *[other] servicios
    }
other-services = { $count } { $count ->
        [one] servicio
       *[other] servicios
    } más
since = desde las { $time },{" "}
time = { $time } UTC
time-on-date = { $time } UTC del { $date }
status = {" "}(HTTP { $code })
everywhere = {" "}en todas las regiones
somewhere = {" "}en algunas regiones
in-areas = {" "}en { $areas }
from-areas = {" "}desde { $areas }
area-whole = { $continent }
area-part = partes de { $continent }
area-label = { $label }
area-cities = { $area } ({ $cities })
slowly = con lentitud
slowly-at = con lentitud (aproximadamente { $latency })
slower = más despacio de lo habitual ({ $latency } en lugar de { $typical })
times-slower = unas { $times } veces más despacio de lo habitual ({ $latency } en lugar de { $typical })
latency-ms = { $amount } ms
latency-s = { $amount } s
decimal-mark = ,
about = aproximadamente { $amount }
seconds = { $count } { $count ->
        [one] segundo
       *[other] segundos
    }
minutes = { $count } { $count ->
        [one] minuto
       *[other] minutos
    }
hours = { $count } { $count ->
        [one] hora
       *[other] horas
    }
days = { $count } { $count ->
        [one] día
       *[other] días
    }

place-europe = Europa
place-north_america = América del Norte
place-south_america = América del Sur
place-asia = Asia
place-africa = África
place-oceania = Oceanía
place-amsterdam = Ámsterdam
place-atlanta = Atlanta
place-bogota = Bogotá
place-boston = Boston
place-bucharest = Bucarest
place-buenos_aires = Buenos Aires
place-california = California
place-chicago = Chicago
place-dallas = Dallas
place-denver = Denver
place-frankfurt = Fráncfort
place-guadalajara = Guadalajara
place-hong_kong = Hong Kong
place-johannesburg = Johannesburgo
place-london = Londres
place-los_angeles = Los Ángeles
place-madrid = Madrid
place-miami = Miami
place-montreal = Montreal
place-mumbai = Bombay
place-new_jersey = Nueva Jersey
place-paris = París
place-phoenix = Phoenix
place-queretaro = Querétaro
place-rio_de_janeiro = Río de Janeiro
place-san_francisco = San Francisco
place-san_jose = San José
place-santiago = Santiago
place-sao_paulo = São Paulo
place-seattle = Seattle
place-singapore = Singapur
place-stockholm = Estocolmo
place-sydney = Sídney
place-tokyo = Tokio
place-toronto = Toronto
place-virginia = Virginia
place-warsaw = Varsovia
place-washington = Washington

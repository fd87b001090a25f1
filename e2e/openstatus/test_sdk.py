"""OpenStatus's Python SDK, set up only by OPENSTATUS_API_URL and OPENSTATUS_API_KEY."""

import os
import unittest
from datetime import datetime, timezone

from openstatus import AuthenticationError, ClientOptions, NotFoundError, OpenstatusClient
from openstatus._gen.openstatus.monitor.v1 import service_pb2 as monitor
from openstatus._gen.openstatus.status_page.v1 import service_pb2 as page
from openstatus._gen.openstatus.status_report.v1 import service_pb2 as report


class Sdk(unittest.TestCase):
    def test_from_a_new_monitor_to_a_resolved_report(self):
        client = self.enterContext(OpenstatusClient())
        monitors, pages = client.monitor.v1.MonitorService, client.status_page.v1.StatusPageService
        reports = client.status_report.v1.StatusReportService

        wanted = {"name": "Shop", "url": os.environ["TARGET"], "periodicity": "PERIODICITY_1M"}
        shop = monitors.create_http_monitor(monitor.CreateHTTPMonitorRequest(monitor=wanted)).monitor
        self.assertEqual((shop.active, shop.timeout, shop.retry), (False, 45000, 3))
        made = pages.create_status_page(page.CreateStatusPageRequest(title="Py", slug="py")).status_page
        request = page.AddMonitorComponentRequest(page_id=made.id, monitor_id=shop.id)
        component = pages.add_monitor_component(request).component

        opened = reports.create_status_report(report.CreateStatusReportRequest(
            title="Errors", status="STATUS_REPORT_STATUS_INVESTIGATING", message="We are looking.",
            date=datetime.now(timezone.utc).isoformat(), page_id=made.id, page_component_ids=[component.id],
        )).status_report
        content = pages.get_status_page_content(page.GetStatusPageContentRequest(slug="py"))
        self.assertEqual(list(content.status_reports), [opened])
        resolved = reports.add_status_report_update(report.AddStatusReportUpdateRequest(
            status_report_id=opened.id, status="STATUS_REPORT_STATUS_RESOLVED", message="Fixed.",
        )).status_report
        self.assertEqual([it.message for it in resolved.updates], ["Fixed.", "We are looking."])

        with self.assertRaises(NotFoundError):
            reports.get_status_report(report.GetStatusReportRequest(id="999"))

    def test_a_wrong_key(self):
        with OpenstatusClient(ClientOptions(api_key="os_wrong")) as client:
            with self.assertRaises(AuthenticationError):
                client.monitor.v1.MonitorService.list_monitors(monitor.ListMonitorsRequest())
